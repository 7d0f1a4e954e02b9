// Notes the user's listeners and large writes, since a socket's own line is only where it was opened.
"use strict";

const { EventEmitter } = require("events");
const { OutgoingMessage } = require("http");
const { Socket } = require("net");
const { framesNow, isUsersFile } = require("./frames.js");
const { wrap } = require("./hidden.js");
const { tell } = require("./notes.js");
const { FRAMES_OF_A_LINE, callOf } = require("./resources.js");
const { currentScope } = require("./scopes.js");

const MOST_EVENTS = 20_000;
const LARGE_WRITE = 4096;
const ADDS = /(^|\.)(on|once|addListener)$/;

/** A write can reach its socket long after the call, as when that has yet to connect. */
function watchWrites() {
  let writes = 0;
  /** @type {(write: Function, stream: object, args: any[]) => unknown} */
  const around = (write, stream, args) => {
    if (args[0]?.length > LARGE_WRITE && writes++ < MOST_EVENTS) {
      tell(currentScope().id, { write: { places: callOf(framesNow(FRAMES_OF_A_LINE)).places } });
    }
    return Reflect.apply(write, stream, args);
  };
  for (const { prototype } of [Socket, OutgoingMessage]) {
    for (const name of ["write", "end"]) wrap(prototype, name, around);
  }
}

module.exports = function watchListeners() {
  /** @type {WeakMap<object, Map<string, import("./source-maps.js").Place[]>>} */
  const listened = new WeakMap();
  let events = 0;
  for (const name of ["on", "addListener"]) {
    wrap(EventEmitter.prototype, name, (add, emitter, args) => {
      const frames = framesNow(FRAMES_OF_A_LINE);
      // Node adds listeners of its own within other calls of the user's.
      const caller = frames.find(
        ({ frame, file }) =>
          file !== "node:events" && !(file.startsWith("node:") && ADDS.test(frame.getFunctionName())),
      );
      if (
        typeof args[0] === "string" &&
        !args[0].startsWith("Debugger.") &&
        caller &&
        isUsersFile(caller.file)
      ) {
        listened.set(emitter, (listened.get(emitter) ?? new Map()).set(args[0], callOf(frames).places));
      }
      return Reflect.apply(add, emitter, args);
    });
  }
  wrap(EventEmitter.prototype, "emit", (emit, emitter, args) => {
    const places = listened.get(emitter)?.get(args[0]);
    if (places && emitter !== process && events++ < MOST_EVENTS) {
      tell(currentScope().id, { listener: { event: args[0], places } });
    }
    return Reflect.apply(emit, emitter, args);
  });
  watchWrites();
};
