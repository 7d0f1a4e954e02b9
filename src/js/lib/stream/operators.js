// The helpers of `Readable`. Those that give a stream give a generator here, and the rest give a promise.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");

const { Promise } = host.engine;
/** What a function gives in order to leave an item out, and what follows the last item. */
const [SKIP, END] = [Symbol("skip"), Symbol("end")];

/** @typedef {{ signal?: any, concurrency?: number, highWaterMark?: number }} Options */
/** @typedef {(stream: any, callback: Function, options?: Options) => any} Operator */

/** @param {Options} [options] */
function checkOptions(options) {
  if (options !== undefined && options !== null) errors.needObject(options, "options");
  if (options?.signal !== undefined) errors.needSignal(options.signal, "options.signal");
}

/** @param {Options} [options] */
function checkSignal(options) {
  if (options?.signal?.aborted) throw errors.abortError(options.signal);
}

/** One side waits here until the other lets it go on. */
class Gate {
  /** @type {Function | undefined} */
  #release;

  wait() {
    return new Promise((resolve) => (this.#release = resolve));
  }

  open() {
    this.#release?.();
  }
}

/** @type {(stream: any, callback: Function, options: Options | undefined, concurrency: number) => AsyncGenerator<unknown>} */
async function* mapped(stream, callback, options, concurrency) {
  const controller = new (require("../events/abort").AbortController)();
  const { signal } = controller;
  const abort = () => controller.abort();
  if (options?.signal?.aborted) abort();
  options?.signal?.addEventListener("abort", abort);
  // From Node 20, results may wait behind a slow one while further calls run.
  const countsCalls = host.profile.mapBuffersResults;
  const mostResults = concurrency + (countsCalls ? (options?.highWaterMark ?? concurrency - 1) : 0);
  const [results, hasResult, hasRoom] = [[], new Gate(), new Gate()];
  let [running, isOver] = [0, false];
  const isFull = () => running >= concurrency || results.length >= mostResults;
  const makeRoom = () => (countsCalls && (isOver || isFull())) || hasRoom.open();
  const afterCall = () => {
    running--;
    makeRoom();
  };
  const afterFailure = () => (isOver = true);
  const add = (/** @type {any} */ result) => {
    if (countsCalls && result !== END) {
      running++;
      (result = Promise.resolve(result)).then(afterCall, afterFailure);
    } else result?.catch?.(afterFailure);
    results.push(result);
    hasResult.open();
  };

  async function produce() {
    try {
      for await (const item of stream) {
        if (isOver) return;
        checkSignal({ signal });
        try {
          add(callback(item, { signal }));
        } catch (error) {
          add(Promise.reject(error));
        }
        if (!isOver && isFull()) await hasRoom.wait();
      }
      add(END);
    } catch (error) {
      add(Promise.reject(error));
    } finally {
      isOver = true;
      hasResult.open();
      options?.signal?.removeEventListener("abort", abort);
    }
  }

  produce();
  try {
    for (;;) {
      if (results.length === 0) await hasResult.wait();
      if (results.length === 0) continue;
      const result = await results[0];
      if (result === END) return;
      checkSignal({ signal });
      if (result !== SKIP) yield result;
      results.shift();
      makeRoom();
    }
  } finally {
    if (!countsCalls) abort();
    isOver = true;
    hasRoom.open();
  }
}

/** @type {Operator} */
function map(stream, callback, options) {
  errors.needFunction(callback, "fn");
  checkOptions(options);
  return mapped(
    stream,
    callback,
    options,
    errors.needInteger(Math.floor(options?.concurrency ?? 1), "concurrency", 1),
  );
}

/** @type {Operator} */
function filter(stream, callback, options) {
  errors.needFunction(callback, "fn");
  return map(stream, async (item, context) => ((await callback(item, context)) ? item : SKIP), options);
}

/** @type {Operator} */
function flatMap(stream, callback, options) {
  const groups = map(stream, callback, options);
  return (async function* () {
    for await (const group of groups) yield* group;
  })();
}

/** @type {(count: unknown, options?: Options) => number} */
function countOf(count, options) {
  checkOptions(options);
  if (Number(count) < 0) throw errors.outOfRange("number", ">= 0", count);
  return Number(count) || 0;
}

/** @type {(stream: any, count: unknown, options?: Options) => AsyncGenerator<unknown>} */
function drop(stream, count, options) {
  let left = countOf(count, options);
  return (async function* () {
    checkSignal(options);
    for await (const item of stream) {
      checkSignal(options);
      if (left-- <= 0) yield item;
    }
  })();
}

/** @type {(stream: any, count: unknown, options?: Options) => AsyncGenerator<unknown>} */
function take(stream, count, options) {
  let left = countOf(count, options);
  return (async function* () {
    checkSignal(options);
    for await (const item of stream) {
      checkSignal(options);
      if (left-- > 0) yield item;
      // Node 18 reads one item more than it needs.
      if (left < (host.profile.takeStopsAtLastItem ? 1 : 0)) return;
    }
  })();
}

/** @type {(stream: any, callback: Function, options: Options | undefined, answer: (found: unknown[]) => unknown) => Promise<unknown>} */
async function search(stream, callback, options, answer) {
  for await (const item of filter(stream, callback, options)) return answer([item]);
  return answer([]);
}

/** @type {Operator} */
const find = (stream, callback, options) => search(stream, callback, options, (found) => found[0]);

/** @type {Operator} */
const some = (stream, callback, options) => search(stream, callback, options, (found) => found.length > 0);

/** @type {(stream: any, callback: Function, options?: Options) => Promise<unknown>} */
async function every(stream, callback, options) {
  errors.needFunction(callback, "fn");
  return !(await some(stream, async (...values) => !(await callback(...values)), options));
}

/** @type {(stream: any, callback: Function, options?: Options) => Promise<void>} */
async function forEach(stream, callback, options) {
  errors.needFunction(callback, "fn");
  const visit = async (/** @type {unknown[]} */ ...values) => {
    await callback(...values);
    return SKIP;
  };
  await map(stream, visit, options).next();
}

/** @type {(stream: any, reducer: Function, ...rest: any[]) => Promise<unknown>} */
async function reduce(stream, reducer, ...rest) {
  errors.needFunction(reducer, "reducer");
  const [totals, options] = [rest.slice(0, 1), rest[1]];
  checkOptions(options);
  const { signal } = options?.signal ? options : new (require("../events/abort").AbortController)();
  for await (const item of stream) {
    checkSignal(options);
    totals[0] = totals.length === 0 ? item : await reducer(totals[0], item, { signal });
  }
  if (totals.length > 0) return totals[0];
  throw errors.coded(TypeError, "ERR_MISSING_ARGS", "Reduce of an empty stream requires an initial value");
}

/** @type {(stream: any, options?: Options) => Promise<unknown[]>} */
async function toArray(stream, options) {
  checkOptions(options);
  const items = [];
  for await (const item of stream) {
    checkSignal(options);
    items.push(item);
  }
  return items;
}

module.exports = { drop, every, filter, find, flatMap, forEach, map, reduce, some, take, toArray };
