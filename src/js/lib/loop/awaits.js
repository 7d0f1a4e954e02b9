// Tells watchers which `await` a promise job is about to resume. Instrumented files call this at each one.
//
// A marker reaction goes on the promise just ahead of the engine's own, so its job runs just before that one.
// Rust runs the two as a single job, and so the program's jobs keep their number and their order.
"use strict";

const host = require("../host");

const { OwnPromise, resolve, then } = host.engine;

/**
 * It is told of each `await`, by its offset, and gives what to do as that resumes.
 * @typedef {(offset: number, promise: Promise<unknown>, value: unknown) => () => void} Watcher
 */

/** @type {Watcher[]} */
const watchers = [];
/** An `await` in this library has the offset -1. @type {Watcher[]} */
const watchersOfLibrary = [];

/** A promise that is being made now is none of the program's. */
exports.isMarking = false;
/** Told of each job of `for await` that unwraps an item of a plain iterable. @type {(offset: number) => void} */
exports.onUnwrapping = () => {};

/** @type {(offset: number, promise: Promise<unknown>, value: unknown) => void} */
function mark(offset, promise, value) {
  const reactions = (offset < 0 ? watchersOfLibrary : watchers).map((watcher) =>
    watcher(offset, promise, value),
  );
  const announce = () => reactions.forEach((react) => react());
  exports.beforeResuming(promise, announce, announce);
}

/** For a promise that the engine is about to await. @type {(promise: Promise<unknown>, onValue: Function, onError?: Function) => void} */
exports.beforeResuming = (promise, onValue, onError) => {
  const marker = (/** @type {Function | undefined} */ react) => (/** @type {unknown} */ result) => {
    host.runNextJobToo();
    react?.(result);
  };
  exports.isMarking = true;
  then.call(promise, marker(onValue), marker(onError));
  exports.isMarking = false;
};

/** The promise that `await` would wait for, and that the engine takes as it is. @param {unknown} value */
exports.promiseFor = (value) => {
  const promise = resolve.call(OwnPromise, value);
  // Node 10's wrapper has just been made, and the engine must not make a second.
  if (!host.profile.awaitsPromisesDirectly)
    Object.defineProperty(promise, "constructor", { value: OwnPromise });
  return promise;
};

/** @type {(value: unknown, offset: number) => Promise<unknown>} */
function wait(value, offset) {
  const promise = exports.promiseFor(value);
  mark(offset, promise, value);
  return promise;
}

/** @type {(watcher: Watcher, alsoInLibrary?: boolean) => void} */
exports.watch = (watcher, alsoInLibrary) => {
  watchers.push(watcher);
  if (alsoInLibrary) watchersOfLibrary.push(watcher);
  host.instrumentation.wait = wait;
};
