// Passes on what the engine tells of promises: that one is made, that one is fulfilled, and that the job begins which
// calls `then` on what one was resolved with.
"use strict";

const host = require("../host");

/** @typedef {Partial<Record<"init" | "fulfilled" | "thenable", (promise: Promise<unknown>) => void>>} Hooks */

/** @type {Hooks[]} */
const all = [];

/** @param {Hooks} hooks */
exports.add = (hooks) => {
  if (!all.includes(hooks)) all.push(hooks);
  host.watchPromises();
};

/** @type {(event: keyof Hooks, promise: Promise<unknown>) => void} */
exports.emit = (event, promise) => {
  for (let at = 0; at < all.length; at++) all[at][event]?.(promise);
};
