// The callbacks of requests and sockets, which the loop knows only by their numbers. Those of ticks, timers and
// immediates are kept in Rust, and come here only to be wrapped.
"use strict";

const host = require("../host");

/**
 * @typedef {object} Task
 * @property {string} queue What it waits in, or the call that it belongs to.
 * @property {Function} [callback] The program's own function, if it has one.
 * @property {string} [words] What a trace calls it, if it is no callback of the program's.
 * @property {(first?: any, second?: any, third?: any) => void} run
 * @property {boolean} [stays] It runs more than once, and whoever added it removes it.
 * @property {import("../errors/stack").Site} [site] The call that queued it, if someone is watching.
 * @property {import("../errors/stack").Site} [caller] The call of the named function that holds that call.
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
  const sites = host.watched ? require("../errors/stack").callSites() : undefined;
  if (sites?.site) Object.assign(task, sites);
  exports.onQueued?.(sites?.site);
  task.run = exports.bindToContext?.(task.run) ?? task.run;
  exports.added?.set(nextId, task);
  table.set(nextId, task);
  return nextId++;
};

/** @type {(id: number, first: unknown, second: unknown, third?: unknown) => void} */
exports.run = (id, first, second, third) => {
  const task = table.get(id);
  if (task === undefined) return;
  if (!task.stays) table.delete(id);
  exports.latest = task;
  task.run(first, second, third);
};

/** @type {WeakMap<Function, Pick<Task, "callback" | "site" | "caller">>} */
const wrapped = new WeakMap();

/** @type {(callback: Function, values: unknown[]) => Function} */
exports.wrap = (callback, values) => {
  if (typeof callback !== "function") require("../errors/errors").needFunction(callback, "callback");
  const run = exports.bindToContext?.(callback) ?? callback;
  const wrapper = function () {
    Reflect.apply(run, this, values);
  };
  const sites = host.watched ? require("../errors/stack").callSites() : undefined;
  wrapped.set(wrapper, { callback, ...sites });
  exports.onQueued?.(sites?.site);
  return wrapper;
};

/** Set once `async_hooks` is loaded. */
exports.bindToContext =
  /** @type {(<T extends Function>(callback: T, promise?: object) => T) | undefined} */ (undefined);
/** The same, for a callback that is called from within another. */
exports.bindToResource =
  /** @type {((callback: Function, onlyToFrame?: boolean) => Function) | undefined} */ (undefined);
/** For an event whose stores depend on more of Node's insides than is modelled. */
exports.doubtContext = /** @type {((mayKeepStores: boolean) => void) | undefined} */ (undefined);
/** Before Node 24, for code that has no resource of its own. */
exports.enterOutside = /** @type {(() => void) | undefined} */ (undefined);
/** The program's function behind each that these or `titled` have made. @type {WeakMap<Function, Function>} */
exports.standsFor = new WeakMap();
/** @type {(callback: any) => any} */
exports.originalOf = (callback) =>
  exports.standsFor.has(callback) ? exports.originalOf(exports.standsFor.get(callback)) : callback;

/** What a trace calls the callbacks that Node queues for itself. @type {WeakMap<Function, string>} */
exports.titles = new WeakMap();

/**
 * Gives a callback of Node's own its words. `event` is the one that it is there to emit, though it may find no need.
 * @type {(words: string, callback: Function, event?: string) => Function}
 */
exports.titled = (words, callback, event) => {
  if (!host.watched) return callback;
  const titled = (/** @type {unknown[]} */ ...values) => {
    if (!require("../errors/stack").siteOfFunction(callback)) host.tracer?.noteOwnCallback(values[0], event);
    return callback(...values);
  };
  exports.titles.set(titled, words);
  exports.standsFor.set(titled, callback);
  return titled;
};

/** Told of each callback that is queued in a trace. */
exports.onQueued = /** @type {((site?: import("../errors/stack").Site) => void) | undefined} */ (undefined);

/** @type {(queue: string, callback: Function) => Omit<Task, "run">} */
exports.describe = (queue, callback) => ({ queue, callback, ...wrapped.get(callback) });
