// Tells the library of each reading of the date by the user's code, just before it is made.
"use strict";

const { placesOfTheCall, tallies } = require("./callers.js");
const { wrap } = require("./hidden.js");
const { Note, hash, send } = require("./notes.js");

const { stringify } = JSON;
const { env } = process;

const tallyNow = tallies((name) => ({ site: hash(name) }));

/** @param {string} what */
function noteReading(what) {
  const tally = tallyNow();
  const [number, places] = [tally.own, placesOfTheCall(tally)];
  if (!places) return;
  const text = stringify({ what, places, file: tally.file, zone: env.TZ });
  send(Note.DATE, { scope: tally.scope, site: tally.site, number }, 0, text);
}

/** @type {(object: any, name: string, what: string) => void} */
function watch(object, name, what) {
  wrap(object, name, (read, self, args) => {
    noteReading(what);
    return Reflect.apply(read, self, args);
  });
}

/** @type {WeakSet<object>} */
const watched = new WeakSet();

/** @param {any} global */
module.exports = function watchRealm(global) {
  const { Date, Temporal } = global;
  // A context can be given the `Date` of another.
  if (typeof Date?.now !== "function" || watched.has(Date)) return;
  watch(Date, "now", "Date.now()");
  /** @type {DateConstructor} */
  const value = new Proxy(Date, {
    apply(target, self, args) {
      noteReading("Date()");
      return Reflect.apply(target, self, args);
    },
    construct(target, args, subclass) {
      if (args.length === 0) noteReading("new Date()");
      return Reflect.construct(target, args, subclass === value ? target : subclass);
    },
  });
  watched.add(value);
  Reflect.defineProperty(Date.prototype, "constructor", { value });
  Reflect.defineProperty(global, "Date", { value, writable: true, configurable: true });
  for (const name of Object.getOwnPropertyNames(Temporal?.Now ?? {})) {
    if (name !== "timeZoneId") watch(Temporal.Now, name, `Temporal.Now.${name}()`);
  }
};
