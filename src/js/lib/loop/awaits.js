// Tells watchers which `await` a promise job is about to resume. Instrumented files call this at each one.
//
// A marker reaction goes on the promise just ahead of the engine's own, so its job runs just before that one.
// Rust runs the two as a single job, and so the program's jobs keep their number and their order.
"use strict";

const host = require("../host");

const { OwnPromise, resolve, reject, then } = host.engine;

/**
 * It is told of each `await`, by its offset, and gives what to do as that resumes.
 * @typedef {(offset: number, promise: Promise<unknown>, value: unknown) => () => void} Watcher
 */

/** @type {Watcher[]} */
const watchers = [];

/** A promise that is being made now is none of the program's. */
exports.isMarking = false;
exports.afterResuming = () => {};
/** Told of each job of `for await` that unwraps an item of a plain iterable. @type {(offset: number) => void} */
exports.onUnwrapping = () => {};

/** @type {(offset: number, promise: Promise<unknown>, value: unknown) => void} */
function mark(offset, promise, value) {
  const reactions = watchers.map((watcher) => watcher(offset, promise, value));
  const announce = () => {
    host.runNextJobToo();
    for (const react of reactions) react();
  };
  exports.isMarking = true;
  then.call(promise, announce, announce);
  exports.isMarking = false;
}

/** @type {(value: unknown, offset: number) => Promise<unknown>} */
function wait(value, offset) {
  const promise = resolve.call(OwnPromise, value);
  // Node 10's wrapper has just been made, and the engine must not make a second.
  if (!host.profile.awaitsPromisesDirectly)
    Object.defineProperty(promise, "constructor", { value: OwnPromise });
  mark(offset, promise, value);
  return promise;
}

/**
 * The engine does not await the closing of an iterator after a throw. When it does, it asks for the constructor.
 * @type {(value: unknown, offset: number) => unknown}
 */
function waitIfAsked(value, offset) {
  const promise = resolve.call(OwnPromise, value);
  const get = () => {
    Reflect.deleteProperty(promise, "constructor");
    mark(offset, promise, value);
    return OwnPromise;
  };
  Reflect.defineProperty(promise, "constructor", { get, configurable: true });
  return promise;
}

/**
 * The specification's `CreateAsyncFromSyncIterator`, as the engine has it.
 * @type {(iterator: any, offset: number) => Record<string, Function>}
 */
function fromSync(iterator, offset) {
  /** @type {(call: () => IteratorResult<unknown>) => Promise<unknown>} */
  const continuing = (call) => {
    try {
      const result = call();
      if (Object(result) !== result)
        throw new TypeError(`Iterator result ${String(result)} is not an object`);
      const { done, value } = result;
      const unwrap = (/** @type {unknown} */ item) => {
        exports.onUnwrapping(offset);
        return { value: item, done: Boolean(done) };
      };
      const passOn = (/** @type {unknown} */ error) => {
        exports.onUnwrapping(offset);
        throw error;
      };
      return then.call(resolve.call(OwnPromise, value), unwrap, passOn);
    } catch (error) {
      return reject.call(OwnPromise, error);
    }
  };
  const { next } = iterator;
  return {
    next: (/** @type {unknown[]} */ ...values) => continuing(() => next.apply(iterator, values)),
    return: (/** @type {unknown[]} */ ...values) =>
      iterator.return
        ? continuing(() => iterator.return(...values))
        : resolve.call(OwnPromise, { value: values[0], done: true }),
    throw: (/** @type {unknown} */ error) =>
      continuing(() => {
        if (iterator.throw) return iterator.throw(error);
        iterator.return?.();
        throw new TypeError("The iterator does not provide a 'throw' method");
      }),
  };
}

/** @type {(iterable: any, offset: number) => unknown} */
function iterate(iterable, offset) {
  const own = iterable?.[Symbol.asyncIterator];
  const make = own ?? iterable?.[Symbol.iterator];
  if (typeof make !== "function") return iterable;
  const made = make.call(iterable);
  const iterator = own ? made : fromSync(made, offset);
  /** @type {(method: any, awaiting: typeof waitIfAsked) => unknown} */
  const passing = (method, awaiting) =>
    typeof method === "function"
      ? (/** @type {unknown[]} */ ...values) => awaiting(method.apply(iterator, values), offset)
      : method;
  return {
    [Symbol.asyncIterator]: () => ({
      next: passing(iterator.next, wait),
      get return() {
        return passing(iterator.return, waitIfAsked);
      },
      get throw() {
        return passing(iterator.throw, wait);
      },
    }),
  };
}

/** @param {Watcher} watcher */
exports.watch = (watcher) => {
  watchers.push(watcher);
  Object.assign(host.instrumentation, { wait, iterate });
};
