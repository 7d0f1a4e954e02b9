// The two ends of a stream's life, which both of its sides go through together.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { combineErrors, fault, tick, tickToEmit } = require("./base");

/** What waits for `_construct`. @type {WeakMap<object, { starts: Function[], destroy?: Function }>} */
const constructing = new WeakMap();

/** @type {(stream: any) => any[]} */
const sidesOf = (stream) => [stream._writableState, stream._readableState].filter(Boolean);

/** @type {(stream: any, flag: string) => boolean} */
const either = (stream, flag) => Boolean(stream._writableState?.[flag] || stream._readableState?.[flag]);

/** @type {(stream: any, flag: string, value?: boolean) => void} */
function mark(stream, flag, value = true) {
  for (const side of sidesOf(stream)) side[flag] = value;
}

/** The first error stays. @type {(stream: any, error: unknown) => void} */
function noteError(stream, error) {
  if (error) for (const side of sidesOf(stream)) side.errored ||= error;
}

/** @type {(stream: any, error: unknown) => void} */
function emitError(stream, error) {
  if (either(stream, "errorEmitted")) return;
  mark(stream, "errorEmitted");
  stream.emit("error", error);
}

/** @type {(stream: any, error: unknown, callback: unknown) => void} */
function release(stream, error, callback) {
  let isDone = false;
  const done = (/** @type {unknown} */ failure) => {
    if (isDone) return;
    isDone = true;
    noteError(stream, failure);
    mark(stream, "closed");
    if (typeof callback === "function") callback(failure);
    const close = () => {
      if (failure) emitError(stream, failure);
      mark(stream, "closeEmitted");
      if (either(stream, "emitClose")) stream.emit("close");
    };
    if (failure) tick("a stream's `error` and `close` events", close, stream);
    else tickToEmit("close", close, stream);
  };
  try {
    stream._destroy(error || null, done);
  } catch (thrown) {
    done(thrown);
  }
}

/** @type {(stream: any, error?: unknown, callback?: unknown) => any} */
function destroy(stream, error, callback) {
  if (either(stream, "destroyed")) {
    if (typeof callback === "function") callback();
    return stream;
  }
  noteError(stream, error);
  mark(stream, "destroyed");
  const waiting = constructing.get(stream);
  if (waiting) waiting.destroy = (failure) => release(stream, combineErrors(failure, error), callback);
  else release(stream, error, callback);
  return stream;
}

/**
 * Destroys the stream, or only emits the error if it does not destroy itself.
 * @type {(stream: any, error: unknown, waitsATick?: boolean) => void}
 */
function fail(stream, error, waitsATick) {
  if (either(stream, "destroyed")) return;
  if (either(stream, "autoDestroy")) return void stream.destroy(error);
  if (!error) return;
  noteError(stream, error);
  if (waitsATick) tickToEmit("error", emitError, stream, error);
  else emitError(stream, error);
}

/** @param {any} stream */
function callConstruct(stream) {
  const waiting = constructing.get(stream);
  const startStream = () => waiting.starts.forEach((start) => start());
  const constructed = (/** @type {unknown} */ error) => {
    if (!constructing.delete(stream)) return fail(stream, error ?? fault("ERR_MULTIPLE_CALLBACK"));
    mark(stream, "constructed");
    if (either(stream, "destroyed")) waiting.destroy?.(error);
    else if (error) fail(stream, error, true);
    else if (host.profile.startsAsSoonAsConstructed) startStream();
    else tick("starting a stream that has been constructed", startStream);
  };
  const done = (/** @type {unknown} */ error) =>
    tick("the end of a stream's `_construct`", constructed, error);
  try {
    stream._construct(done);
  } catch (error) {
    done(error);
  }
}

/** If the stream has a `_construct`, holds a side back until that is done. @type {(stream: any, start: Function) => void} */
function construct(stream, start) {
  if (typeof stream._construct !== "function") return;
  mark(stream, "constructed", false);
  if (!constructing.has(stream)) {
    constructing.set(stream, { starts: [] });
    tick("a stream's `_construct`", callConstruct, stream);
  }
  constructing.get(stream).starts.push(start);
}

/** @type {(signal: AbortSignal, stream: any) => any} */
function addAbortSignal(signal, stream) {
  errors.needSignal(signal, "signal");
  const abort = () => stream.destroy(errors.abortError(signal));
  if (signal.aborted) abort();
  else {
    signal.addEventListener("abort", abort);
    require("./finished").finished(stream, () => signal.removeEventListener("abort", abort));
  }
  return stream;
}

/** Members of readable and writable streams alike. @type {Record<PropertyKey, any> & ThisType<any>} */
const members = {
  _destroy: (error, callback) => callback(error),
  [Symbol.for("nodejs.rejection")](error) {
    this.destroy(error);
  },
  get closed() {
    return either(this, "closed");
  },
  get errored() {
    return (this._readableState ?? this._writableState)?.errored ?? null;
  },
  get destroyed() {
    return either(this, "destroyed");
  },
  set destroyed(value) {
    mark(this, "destroyed", value);
  },
};

module.exports = { addAbortSignal, construct, destroy, fail, members, noteError };
