// Tells the library of each reading of the date by the user's code, just before it is made.
"use strict";

const { callerNow, tallies } = require("./callers.js");
const { wrap } = require("./hidden.js");
const { Note, hash, send, settings } = require("./notes.js");

const { stringify } = JSON;
const { env } = process;

const tallyNow = tallies((name) => ({ site: hash(name) }));

/** Gives the milliseconds to add, which are none unless its line is spared. @type {(what: string) => number} */
function noteReading(what) {
  const tally = tallyNow();
  const [number, caller] = [tally.own, callerNow(tally)];
  if (!caller || caller.loading) return 0;
  const text = stringify({ what, ...caller, file: tally.file, zone: env.TZ });
  send(Note.DATE, { scope: tally.scope, site: tally.site, number }, 0, text);
  return caller.line === settings.spared?.line ? settings.spared.shift : 0;
}

/** @type {WeakSet<object>} */
const watched = new WeakSet();

/** @param {any} global */
module.exports = function watchRealm(global) {
  const { Date, Temporal } = global;
  // A context can be given the `Date` of another.
  if (typeof Date?.now !== "function" || watched.has(Date)) return;
  const { now } = Date;
  wrap(Date, "now", () => noteReading("Date.now()") + now());
  /** @type {DateConstructor} */
  const value = new Proxy(Date, {
    apply(target, self, args) {
      noteReading("Date()");
      return Reflect.apply(target, self, args);
    },
    construct(target, args, subclass) {
      const shift = args.length === 0 ? noteReading("new Date()") : 0;
      return Reflect.construct(
        target,
        shift === 0 ? args : [now() + shift],
        subclass === value ? target : subclass,
      );
    },
  });
  watched.add(value);
  Reflect.defineProperty(Date.prototype, "constructor", { value });
  Reflect.defineProperty(global, "Date", { value, writable: true, configurable: true });
  for (const name of Object.getOwnPropertyNames(Temporal?.Now ?? {})) {
    if (name === "timeZoneId") continue;
    wrap(Temporal.Now, name, (read, self, args) => {
      noteReading(`Temporal.Now.${name}()`);
      return Reflect.apply(read, self, args);
    });
  }
};
