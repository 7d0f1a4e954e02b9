// `for await` over a readable stream.
"use strict";

const host = require("../host");
const { combineErrors } = require("./base");
const { abandon, finished } = require("./finished");

const { Promise } = host.engine;
/** What a cursor gives in place of a chunk. */
const [NOT_YET, END] = [Symbol("not yet"), Symbol("end")];

/** @typedef {{ destroyOnReturn?: boolean }} Options */

/** Takes a stream's chunks one by one. */
class Cursor {
  #stream;
  #options;
  /** @type {Function | undefined} */
  #wake;
  #isOver = false;
  /** @type {unknown} */
  #failure;
  #onReadable = () => this.#wake?.();
  #stopWatching;

  /**
   * @param {any} stream
   * @param {Options} [options]
   */
  constructor(stream, options) {
    [this.#stream, this.#options] = [stream, options];
    stream.on("readable", this.#onReadable);
    this.#stopWatching = finished(stream, { writable: false }, (/** @type {unknown} */ error) => {
      [this.#isOver, this.#failure] = [true, error];
      this.#wake?.();
    });
  }

  take() {
    const chunk = this.#stream.destroyed ? null : this.#stream.read();
    if (chunk !== null) return chunk;
    if (this.#failure) throw this.#failure;
    return this.#isOver ? END : NOT_YET;
  }

  news() {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  /** Gives what to throw. @param {unknown} error */
  fail(error) {
    this.#isOver = true;
    return (this.#failure = combineErrors(this.#failure, error));
  }

  close() {
    const mayDestroy = this.#failure || this.#options?.destroyOnReturn !== false;
    if (mayDestroy && (!this.#isOver || this.#stream._readableState.autoDestroy))
      return abandon(this.#stream, null);
    this.#stream.off("readable", this.#onReadable);
    this.#stopWatching();
  }
}

/** @type {(stream: any, options?: Options) => AsyncGenerator<unknown>} */
async function* chunksOf(stream, options) {
  const cursor = new Cursor(stream, options);
  try {
    for (let chunk = cursor.take(); chunk !== END; chunk = cursor.take()) {
      if (chunk === NOT_YET) await cursor.news();
      else yield chunk;
    }
  } catch (error) {
    throw cursor.fail(error);
  } finally {
    cursor.close();
  }
}

/**
 * Node 26's is no generator, and so takes no job to yield or to return.
 * @type {(stream: any, options?: Options) => AsyncIterableIterator<unknown>}
 */
function quickChunksOf(stream, options) {
  /** @type {Cursor | undefined} */
  let cursor;
  let isClosed = false;
  /** The calls that have no answer yet. @type {{ step: Function, resolve: Function, reject: Function }[]} */
  const calls = [];

  /** @param {unknown} [value] */
  function close(value) {
    if (!isClosed) cursor?.close();
    isClosed = true;
    return { value, done: true };
  }

  /** Gives the result, or nothing if it will serve the call again later. */
  function next() {
    const chunk = isClosed ? END : (cursor ??= new Cursor(stream, options)).take();
    if (chunk === END) return close();
    if (chunk === NOT_YET) return void cursor.news().then(() => serve(next));
    if (typeof chunk?.then !== "function") return { value: chunk, done: false };
    const yielding = (/** @type {unknown} */ value) => serve(() => ({ value, done: false }));
    return void Promise.resolve(chunk).then(yielding, (error) => serve(throwing(error)));
  }

  /** @param {Function} first */
  function serve(first) {
    for (let step = first; step; step = calls[0]?.step) {
      try {
        const result = step();
        if (!result) return;
        calls.shift().resolve(result);
      } catch (error) {
        const failure = cursor && !isClosed ? cursor.fail(error) : error;
        close();
        calls.shift().reject(failure);
      }
    }
  }

  /** @param {Function} step */
  const call = (step) =>
    new Promise((resolve, reject) => calls.push({ step, resolve, reject }) === 1 && serve(step));
  /** @param {unknown} error */
  const throwing = (error) => () => {
    throw error;
  };
  return {
    next: () => call(next),
    return: (value) => call(() => close(value)),
    throw: (error) => call(throwing(error)),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** @type {(stream: any, options?: Options) => AsyncIterableIterator<unknown>} */
exports.iterate = (stream, options) =>
  Object.assign((host.profile.iteratesWithoutGenerator ? quickChunksOf : chunksOf)(stream, options), {
    stream,
  });
