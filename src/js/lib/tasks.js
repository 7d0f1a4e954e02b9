// The callbacks that the loop holds. It knows each only by its number.
"use strict";

const host = require("./host");

/**
 * @typedef {object} Task
 * @property {string} queue What it waits in, or the call that it belongs to.
 * @property {Function} [callback] The program's own function, if it has one.
 * @property {(first?: any, second?: any) => void} run
 * @property {boolean} [stays] It runs more than once, and whoever added it removes it.
 * @property {import("./stack").Site} [site] The call that queued it, if someone is watching.
 */

/** @type {Map<number, Task>} */
const table = new Map();
// The loop reserves 0 and 1.
let nextId = 2;

exports.table = table;
exports.latest = /** @type {Task | undefined} */ (undefined);
/** In a trace, those that the running step has added, even if it has also removed them. */
exports.added = /** @type {Map<number, Task> | undefined} */ (undefined);

exports.newId = () => nextId++;

/** @param {Task} task */
exports.add = (task) => {
  if (host.watched) task.site = require("./stack").callerSite();
  exports.added?.set(nextId, task);
  table.set(nextId, task);
  return nextId++;
};

/** @type {(id: number, first: unknown, second: unknown) => void} */
exports.run = (id, first, second) => {
  const task = table.get(id);
  if (task === undefined) return;
  if (!task.stays) table.delete(id);
  exports.latest = task;
  task.run(first, second);
};
