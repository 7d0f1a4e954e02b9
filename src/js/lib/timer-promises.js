// `timers/promises`.
"use strict";

const timers = require("./timers");
const { abortError, invalidType } = require("./errors");

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @type {(options: Options, delay?: unknown) => Error | undefined} */
function faultOf(options, delay) {
  if (delay !== undefined && typeof delay !== "number" && require("./host").profile >= 22) {
    return invalidType("delay", "of type number", delay);
  }
  if (typeof options !== "object" || options === null)
    return invalidType("options", "of type object", options);
  return options.signal?.aborted ? abortError(options.signal) : undefined;
}

/** @type {(start: (wake: Function) => any, options: Options, delay?: unknown) => Promise<unknown>} */
function waitFor(start, options, delay) {
  const fault = faultOf(options, delay);
  if (fault) return Promise.reject(fault);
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
  waitFor((wake) => timers.setTimeout(wake, delay, value), options, delay);

/** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
exports.setImmediate = (value, options = {}) => waitFor((wake) => timers.setImmediate(wake, value), options);

/** @type {(delay?: number, value?: unknown, options?: Options) => AsyncGenerator<unknown>} */
exports.setInterval = async function* (delay, value, options = {}) {
  const fault = faultOf(options, delay);
  if (fault) throw fault;
  const { signal, ref = true } = options;
  let owed = 0;
  /** @type {Function | undefined} */
  let wake;
  const timer = timers.setInterval(() => {
    owed += 1;
    wake?.();
    wake = undefined;
  }, delay);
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
