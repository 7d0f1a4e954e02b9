// Timers and immediates, and their handles.
"use strict";

const host = require("./host");
const tasks = require("./tasks");

/** Timers that a program has turned into numbers. @type {Map<string, Timeout>} */
const byNumber = new Map();

/** @param {unknown} callback */
function check(callback) {
  if (typeof callback !== "function") require("./errors").needFunction(callback, "callback");
}

class Timeout {
  #id;
  #task;
  #handle;
  #referenced = true;
  #cleared = false;

  /**
   * @param {Function} callback
   * @param {any} delay
   * @param {unknown[]} values
   * @param {boolean} repeats
   */
  constructor(callback, delay, values, repeats) {
    check(callback);
    const ms = delay === undefined ? undefined : delay * 1;
    const run = () => {
      if (!repeats && byNumber.size > 0) byNumber.delete(String(this.#id));
      callback.apply(this, values);
    };
    this.#task = { queue: repeats ? "interval" : "timeout", callback, run, stays: repeats };
    this.#id = tasks.add(this.#task);
    this.#handle = host.setTimer(this.#id, ms, repeats);
  }

  ref() {
    return this.#reference(true);
  }

  unref() {
    return this.#reference(false);
  }

  /** @param {boolean} referenced */
  #reference(referenced) {
    this.#referenced = referenced;
    this.#handle = host.referenceTimer(this.#handle, referenced);
    return this;
  }

  hasRef() {
    return this.#referenced;
  }

  refresh() {
    if (!this.#cleared) tasks.table.set(this.#id, this.#task);
    this.#handle = host.refreshTimer(this.#handle, this.#id);
    return this;
  }

  close() {
    this.#cleared = true;
    this.#handle = host.clearTimer(this.#handle);
    tasks.table.delete(this.#id);
    if (byNumber.size > 0) byNumber.delete(String(this.#id));
    return this;
  }

  [Symbol.dispose]() {
    this.close();
  }

  [Symbol.toPrimitive]() {
    byNumber.set(String(this.#id), this);
    return this.#id;
  }
}

class Immediate {
  #id;
  #place;
  #referenced = true;

  /**
   * @param {Function} callback
   * @param {unknown[]} values
   */
  constructor(callback, values) {
    check(callback);
    this.#id = tasks.add({ queue: "immediate", callback, run: () => callback.apply(this, values) });
    this.#place = host.setImmediate(this.#id);
  }

  ref() {
    host.referenceImmediate(this.#place, (this.#referenced = true));
    return this;
  }

  unref() {
    host.referenceImmediate(this.#place, (this.#referenced = false));
    return this;
  }

  hasRef() {
    return this.#referenced && tasks.table.has(this.#id);
  }

  [Symbol.dispose]() {
    host.clearImmediate(this.#place);
    tasks.table.delete(this.#id);
  }
}

/** @param {unknown} timer */
function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") byNumber.get(String(timer))?.close();
}

module.exports = {
  /** @type {(callback: Function, delay?: unknown, ...values: unknown[]) => Timeout} */
  setTimeout: (callback, delay, ...values) => new Timeout(callback, delay, values, false),
  /** @type {(callback: Function, delay?: unknown, ...values: unknown[]) => Timeout} */
  setInterval: (callback, delay, ...values) => new Timeout(callback, delay, values, true),
  /** @type {(callback: Function, ...values: unknown[]) => Immediate} */
  setImmediate: (callback, ...values) => new Immediate(callback, values),
  clearTimeout,
  clearInterval: clearTimeout,
  /** @param {unknown} immediate */
  clearImmediate(immediate) {
    if (immediate instanceof Immediate) immediate[Symbol.dispose]();
  },
  get promises() {
    return require("./timer-promises");
  },
};

for (const name of ["setTimeout", "setImmediate"]) {
  const get = () => require("./timer-promises")[name];
  Object.defineProperty(module.exports[name], Symbol.for("nodejs.util.promisify.custom"), { get });
}
