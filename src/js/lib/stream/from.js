// Readable streams over something else: an iterable, or an emitter of `data`.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { Buffer } = require("../buffer/buffer");
const { combineErrors, fault, tick } = require("./base");

/** @type {(value: any) => boolean} */
const isThenable = (value) => typeof value?.then === "function";

/** @type {(iterator: any, error: unknown) => Promise<void>} */
async function closeIterator(iterator, error) {
  if (error !== undefined && error !== null && typeof iterator.throw === "function") {
    const result = await iterator.throw(error);
    await result.value;
    if (result.done) return;
  }
  if (typeof iterator.return === "function") await (await iterator.return()).value;
}

/** @type {(Readable: any, iterable: any, options?: object) => any} */
exports.from = (Readable, iterable, options) => {
  if (typeof iterable === "string" || iterable instanceof Buffer) {
    const read = () => [iterable, null].forEach((chunk) => whole.push(chunk));
    const whole = new Readable({ objectMode: true, ...options, read });
    return whole;
  }
  const isAsync = Boolean(iterable?.[Symbol.asyncIterator]);
  if (!isAsync && !iterable?.[Symbol.iterator])
    throw errors.invalidType("iterable", "an instance of Iterable", iterable);
  const iterator = iterable[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Readable({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  /** @type {(value: unknown, step: Function) => false} */
  function after(value, step) {
    (async () => {
      try {
        const result = await value;
        pull(() => step(result));
      } catch (error) {
        stream.destroy(error);
      }
    })();
    return false;
  }

  /** These two tell whether to take the next item at once. @param {unknown} item */
  function pushItem(item) {
    if (item === null) throw fault("ERR_STREAM_NULL_VALUES");
    return (isPulling = stream.push(item));
  }

  /** @param {IteratorResult<unknown>} result */
  function pushResult({ done, value }) {
    if (done) return stream.push(null);
    return isThenable(value) && !(isAsync && host.profile.fromSkipsAwaitOfAsyncItems)
      ? after(value, pushItem)
      : pushItem(value);
  }

  const takeNext = () => (isAsync ? after(iterator.next(), pushResult) : pushResult(iterator.next()));

  /** @param {() => boolean} first */
  function pull(first) {
    try {
      for (let step = first; step(); step = takeNext);
    } catch (error) {
      stream.destroy(error);
    }
  }

  stream._read = () => {
    if (isPulling) return;
    isPulling = true;
    pull(takeNext);
  };
  stream._destroy = (/** @type {unknown} */ error, /** @type {Function} */ callback) => {
    closeIterator(iterator, error).then(
      () => tick("destroying a stream whose iterator has closed", callback, error),
      (thrown) =>
        tick(
          "destroying a stream whose iterator has closed",
          callback,
          host.profile.fromCombinesErrors ? combineErrors(error, thrown) : thrown || error,
        ),
    );
  };
  return stream;
};

/** @type {(stream: any, source: any) => any} */
exports.wrap = (stream, source) => {
  let isHeld = false;
  source.on("data", (/** @type {unknown} */ chunk) => {
    if (stream.push(chunk) || !source.pause) return;
    isHeld = true;
    source.pause();
  });
  source.on("end", () => stream.push(null));
  source.on("error", (/** @type {unknown} */ error) => require("./lifecycle").fail(stream, error));
  source.on("close", () => stream.destroy());
  stream._read = () => {
    const wasHeld = isHeld;
    isHeld = false;
    if (wasHeld) source.resume?.();
  };
  return stream;
};
