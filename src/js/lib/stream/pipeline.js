// `pipeline`: joins streams, iterables and functions, and destroys them all if one fails.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { badReturn, combineErrors, fault, tick } = require("./base");
const { abandon, finished } = require("./finished");
const traits = require("./traits");

const { Promise } = host.engine;
const CUT_SHORT = "ERR_STREAM_PREMATURE_CLOSE";

/** Node makes a stream of some other objects, with `Duplex.from`. @param {any} stage */
function refuseStage(stage) {
  if (traits.isIterable(stage) || stage?.then || stage?.readable || stage?.writable)
    host.refuseWords("a stage of `pipeline` that needs `Duplex.from`");
  throw errors.invalidType(
    "body",
    "of type function or an instance of Stream, Iterable, or AsyncIterable",
    stage,
  );
}

/** @param {any} source */
function iterableOf(source) {
  if (traits.isIterable(source)) return source;
  if (traits.hasReadableSide(source)) return require("./readable").wrap(source);
  throw errors.invalidType("val", "an instance of Readable, Iterable, or AsyncIterable", source);
}

/** @type {(items: any, target: any, ends: boolean, done: (error?: unknown) => void) => Promise<void>} */
async function pump(items, target, ends, done) {
  let failure;
  /** @type {Function | undefined} */
  let wake;
  const onNews = (/** @type {unknown} */ error) => {
    failure = error || failure;
    wake?.();
  };
  const news = () =>
    new Promise((resolve, reject) => {
      wake = () => (failure ? reject(failure) : resolve());
      if (failure) wake();
    });
  target.on("drain", onNews);
  const stopWatching = finished(target, { readable: false }, onNews);
  try {
    if (target.writableNeedDrain) await news();
    for await (const item of items) {
      if (!target.write(item)) await news();
    }
    if (ends) {
      target.end();
      await news();
    }
    done();
  } catch (error) {
    done(combineErrors(failure, error));
  } finally {
    stopWatching();
    target.off("drain", onNews);
  }
}

class Pipeline {
  /** How many ends of links have yet to report. */
  #open = 0;
  /** @type {any} */
  #error;
  /** @type {unknown} */
  #result;
  /** @type {((error: unknown) => void)[]} */
  #destroyers = [];
  /** The last stream may live on, and must then lose these listeners. @type {Function[]} */
  #cleanups = [];
  /** @type {any} */
  #controller;
  #callback;
  /** Tells a trace that the wait is over. @type {Function | undefined} */
  #noteEnd;

  /** @param {Function} callback */
  constructor(callback) {
    this.#callback = callback;
  }

  /** @type {(stages: any[], options?: { end?: boolean, signal?: AbortSignal }) => any} */
  run(stages, { end, signal } = {}) {
    const abort = () =>
      this.#fail(errors.abortError(host.profile.pipelineAbortHasCause ? signal : undefined));
    if (signal !== undefined) errors.needSignal(signal, "options.signal");
    signal?.addEventListener("abort", abort);
    this.#destroyers.push(() => signal?.removeEventListener("abort", abort));
    let output;
    for (const [index, stage] of stages.entries()) {
      const isLast = index === stages.length - 1;
      const ends = !isLast || end !== false;
      if (traits.isStream(stage)) {
        if (
          host.profile.pipelineRefusesClosedTarget &&
          (stages[index + 1]?.closed || stages[index + 1]?.destroyed)
        )
          throw fault("ERR_STREAM_UNABLE_TO_PIPE");
        this.#watch(stage, index > 0, isLast, ends);
      }
      if (index === 0) output = this.#start(stage);
      else if (typeof stage === "function") output = this.#apply(stage, output, index, isLast, ends);
      else if (traits.isStream(stage)) output = this.#link(output, stage, isLast, ends);
      else refuseStage(stage);
    }
    if (signal?.aborted) tick("aborting a pipeline", abort);
    if (this.#open > 0) this.#noteEnd = host.tracer?.noteCall("pipeline", { sources: stages });
    return output;
  }

  get #signal() {
    return (this.#controller ??= new (require("../events/abort").AbortController)()).signal;
  }

  /** @param {any} error */
  #fail(error) {
    const isVague =
      !this.#error ||
      this.#error.code === CUT_SHORT ||
      (host.profile.pipelinePrefersErrorToAbort && this.#error.name === "AbortError");
    if (error && isVague) this.#error = error;
    if (this.#error) this.#tearDown();
  }

  #tearDown() {
    while (this.#destroyers.length > 0) this.#destroyers.shift()(this.#error);
    this.#controller?.abort();
  }

  #report = (/** @type {unknown} */ error) => {
    const isLast = --this.#open === 0;
    this.#fail(error);
    if (!isLast) return;
    this.#noteEnd?.();
    this.#tearDown();
    if (!this.#error) this.#cleanups.forEach((cleanup) => cleanup());
    tick("the callback of `pipeline`", this.#callback, this.#error, this.#result);
  };

  /** Gives what stops it watching. @type {(stream: any, sides: object) => Function} */
  #destroyUnlessDone(stream, sides) {
    let isDone = false;
    stream.on("close", () => (isDone = true));
    this.#destroyers.push(
      (error) => isDone || abandon(stream, error || fault("ERR_STREAM_DESTROYED", "pipe")),
    );
    return finished(stream, sides, (/** @type {unknown} */ error) => (isDone = !error));
  }

  /** @type {(stream: any, writable: boolean, isLast: boolean, ends: boolean) => void} */
  #watch(stream, writable, isLast, ends) {
    const stop = ends ? this.#destroyUnlessDone(stream, { readable: !isLast, writable }) : undefined;
    const onError = (/** @type {any} */ error) => {
      if (!error || error.name === "AbortError" || error.code === CUT_SHORT) return;
      if (host.profile.pipelineWaitsAfterError) this.#fail(error);
      else this.#report(error);
    };
    stream.on("error", onError);
    if (isLast && traits.isReadable(stream))
      this.#cleanups.push(
        () => stop?.(),
        () => stream.removeListener("error", onError),
      );
  }

  /** @param {any} stage */
  #start(stage) {
    if (typeof stage !== "function")
      return traits.isIterable(stage) || traits.hasReadableSide(stage) ? stage : refuseStage(stage);
    const items = stage({ signal: this.#signal });
    if (!traits.isIterable(items)) throw badReturn("Iterable, AsyncIterable or Stream", "source", items);
    return items;
  }

  /** @type {(stage: Function, input: any, index: number, isLast: boolean, ends: boolean) => any} */
  #apply(stage, input, index, isLast, ends) {
    const result = stage(iterableOf(input), { signal: this.#signal });
    const isStreamed = typeof result?.[Symbol.asyncIterator] === "function";
    if (!isLast) {
      if (!isStreamed) throw badReturn("AsyncIterable", `transform[${index - 1}]`, result);
      return result;
    }
    const output = new (require("./duplex").PassThrough)({ objectMode: true });
    if (typeof result?.then === "function") {
      const fulfil = (/** @type {unknown} */ value) => {
        this.#result = value;
        if (value !== undefined && value !== null) output.write(value);
        if (ends) output.end();
        tick("the end of a pipeline's last function", this.#report);
      };
      result.then(fulfil, (/** @type {unknown} */ error) => {
        output.destroy(error);
        tick("the failure of a pipeline's last function", this.#report, error);
      });
    } else if (isStreamed) pump(result, output, ends, this.#report);
    else throw badReturn("AsyncIterable or Promise", "destination", result);
    this.#open++;
    this.#destroyUnlessDone(output, { readable: false, writable: true });
    return output;
  }

  /** @type {(source: any, target: any, isLast: boolean, ends: boolean) => any} */
  #link(source, target, isLast, ends) {
    if (!traits.hasReadableSide(source)) {
      this.#open++;
      pump(iterableOf(source), target, ends, this.#report);
      return target;
    }
    this.#open += 2;
    let hasEnded = false;
    const endTarget = () => {
      hasEnded = true;
      target.end();
    };
    target.on("close", () => {
      if (hasEnded) return;
      if (host.profile.pipelineWaitsAfterError) this.#fail(fault(CUT_SHORT));
      else this.#report(fault(CUT_SHORT));
    });
    source.pipe(target, { end: false });
    if (!ends) this.#report(undefined);
    else if (traits.hasEnded(source)) tick("ending a pipe whose source has ended", endTarget);
    else source.once("end", endTarget);
    finished(source, { readable: true, writable: false }, (/** @type {any} */ error) => {
      const state = source._readableState;
      // A source that has pushed its end still gets to emit it.
      if (error?.code === CUT_SHORT && state?.ended && !state.errored && !state.errorEmitted)
        source.once("end", this.#report).once("error", this.#report);
      else this.#report(error);
    });
    const stop = finished(target, { readable: false, writable: true }, this.#report);
    if (isLast && traits.isReadable(target)) this.#cleanups.push(stop);
    return target;
  }
}

/** @type {(values: any[], callback: Function, options?: object) => any} */
function start(values, callback, options) {
  const stages = values.length === 1 && Array.isArray(values[0]) ? values[0] : values;
  if (stages.length < 2)
    throw errors.coded(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  return new Pipeline(callback).run(stages, options);
}

/** @param {any[]} values */
exports.pipeline = function pipeline(...values) {
  errors.needFunction(values.at(-1), "streams[stream.length - 1]");
  return start(values.slice(0, -1), values.at(-1));
};

/** @param {any[]} values */
exports.pipelinePromise = (...values) =>
  new Promise((resolve, reject) => {
    const last = values.at(-1);
    const hasOptions =
      typeof last === "object" && last !== null && !traits.isStream(last) && !traits.isIterable(last);
    const options = hasOptions ? values.pop() : undefined;
    start(values, (error, result) => (error ? reject(error) : resolve(result)), options);
  });
