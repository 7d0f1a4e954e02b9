// Tells a search where the program meets a difference from Node, so that it claims no proof.
"use strict";

const host = require("../host");
const stack = require("../errors/stack");

const noted = new Set();

/**
 * `place` counts if none of the program's code is running.
 * @type {(does: string, but: string, place?: import("../errors/stack").Site) => void}
 */
exports.note = (does, but, place) => {
  const key = `${host.isLogging} ${does}`;
  if (noted.has(key)) return;
  noted.add(key);
  const site = stack.callerSite() ?? place ?? require("../loop/tasks").latest?.site;
  host.noteCaveat(does, but, site, host.isLogging);
};

/** For each getter that stands for a plain property, so that it is printed as one. @type {WeakSet<Function>} */
exports.plainGetters = new WeakSet();

/**
 * With `onlyByProgram`, evloop's report of an uncaught error may read it freely.
 * @type {(object: object, key: string, does: string, but: string, onlyByProgram?: boolean) => void}
 */
exports.noteReading = (object, key, does, but, onlyByProgram) => {
  const value = object[key];
  const get = () => {
    if (!onlyByProgram || stack.callerSite()) exports.note(does, but);
    return value;
  };
  exports.plainGetters.add(get);
  Object.defineProperty(object, key, {
    get,
    set(value) {
      Object.defineProperty(this, key, { value, writable: true, configurable: true });
    },
    configurable: true,
  });
};
