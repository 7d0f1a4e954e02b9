// `timers/promises`.
"use strict";

const { setTimeout, setImmediate, setInterval } = require("./timers");
const { titled } = require("./tasks");
const errors = require("../errors/errors");
const { Promise } = require("../host").engine;

const { abortError } = errors;

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @type {(options: Options, delay?: unknown) => void} */
function check(options, delay) {
  const { profile } = require("../host");
  if (delay !== undefined && profile.checksPromisedTimerArguments) errors.needType(delay, "delay", "number");
  if (!Array.isArray(options) || profile.checksPromisedTimerArguments) errors.needObject(options, "options");
  const { signal, ref = true } = options;
  if (signal !== undefined) errors.needSignal(signal, "options.signal");
  errors.needType(ref, "options.ref", "boolean");
  if (signal?.aborted) throw abortError(signal);
}

/** @type {(start: (wake: Function) => any, options: Options, delay?: unknown) => Promise<unknown>} */
function waitFor(start, options, delay) {
  try {
    check(options, delay);
  } catch (error) {
    return Promise.reject(error);
  }
  const { promise, resolve, reject } = Promise.withResolvers();
  const { signal, ref = true } = options;
  const handle = start(resolve);
  if (!ref) handle.unref();
  if (!signal) return promise;
  const onAbort = () => {
    handle[Symbol.dispose]();
    reject(abortError(signal));
  };
  signal.addEventListener("abort", onAbort);
  // Node passes the result through two more promises around its `finally`, and each costs a job.
  const copy = new Promise((...settlers) => promise.then(...settlers));
  const tidied = copy.finally(() => signal.removeEventListener("abort", onAbort));
  return new Promise((...settlers) => tidied.then(...settlers));
}

/** @type {(delay?: number, value?: unknown, options?: Options) => Promise<unknown>} */
exports.setTimeout = (delay, value, options = {}) =>
  waitFor((wake) => setTimeout(titled("the promise of `setTimeout`", wake), delay, value), options, delay);

/** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
exports.setImmediate = (value, options = {}) =>
  waitFor((wake) => setImmediate(titled("the promise of `setImmediate`", wake), value), options);

/** @type {(delay?: number, value?: unknown, options?: Options) => AsyncGenerator<unknown>} */
exports.setInterval = async function* (delay, value, options = {}) {
  check(options, delay);
  const { signal, ref = true } = options;
  let owed = 0;
  /** @type {Function | undefined} */
  let wake;
  const fire = () => {
    owed += 1;
    wake?.();
    wake = undefined;
  };
  const timer = setInterval(titled("the next item of `setInterval`", fire), delay);
  if (!ref) timer.unref();
  const onAbort = () => {
    timer.close();
    wake?.(Promise.reject(abortError(signal)));
    wake = undefined;
  };
  signal?.addEventListener("abort", onAbort);
  try {
    while (!signal?.aborted) {
      if (owed === 0) await new Promise((resolve) => (wake = resolve));
      for (; owed > 0; owed -= 1) yield value;
    }
    throw abortError(signal);
  } finally {
    timer.close();
    signal?.removeEventListener("abort", onAbort);
  }
};

exports.scheduler = {
  /** @type {(delay: number, options?: Options) => Promise<unknown>} */
  wait: (delay, options) => exports.setTimeout(delay, undefined, options),
  yield: () => exports.setImmediate(),
};
