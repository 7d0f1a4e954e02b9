// `finished`: tells once when a stream has ended, finished, failed or been cut short.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const tasks = require("../loop/tasks");
const { fault, tick } = require("./base");
const traits = require("./traits");

const { Promise } = host.engine;

/** @type {(stream: unknown, name: string) => void} */
function needStream(stream, name) {
  if (!traits.isStream(stream))
    throw errors.invalidType(name, "an instance of ReadableStream, WritableStream, or Stream", stream);
}

/** Gives a function that removes its listeners. @type {(stream: any, options: any, callback?: Function) => () => void} */
function finished(stream, options, callback) {
  if (callback === undefined) [options, callback] = [{}, options];
  errors.needObject((options ??= {}), "options");
  errors.needFunction(callback, "callback");
  const { signal } = options;
  if (signal !== undefined) errors.needSignal(signal, "options.signal");
  needStream(stream, "stream");
  if (host.profile.finishedKeepsContext)
    callback = tasks.bindToResource?.(callback, host.profile.finishedKeepsOnlyAFrame) ?? callback;

  const [canRead, canWrite] = [traits.hasReadableSide(stream), traits.hasWritableSide(stream)];
  const [reads, writes] = [options.readable ?? canRead, options.writable ?? canWrite];
  let waitsForClose = traits.closesItself(stream) && reads === canRead && writes === canWrite;
  let [hasEnded, hasFinished] = [traits.hasEnded(stream, true), traits.hasFinished(stream, true)];
  let isTold = false;
  const noteEnd = host.tracer?.noteCall("finished", { sources: [stream], callback });

  /** @param {unknown[]} values */
  const tell = (...values) => {
    if (isTold) return;
    isTold = true;
    noteEnd?.();
    signal?.removeEventListener("abort", abort);
    callback.apply(stream, values);
  };
  /** @type {(otherIsOpen: boolean, otherIsDone: boolean) => void} */
  const afterSide = (otherIsOpen, otherIsDone) => {
    if (stream.destroyed) waitsForClose = false;
    if (otherIsDone && !(waitsForClose && !otherIsOpen)) tell();
  };
  /** The callback's arguments. @param {boolean} mindsCutShort */
  const verdict = (mindsCutShort) => {
    const error = traits.errorOf(stream);
    if (error && error !== true) return [error];
    const isCutShort =
      (reads && canRead && !hasEnded && !traits.hasEnded(stream, true)) ||
      (writes && !hasFinished && !traits.hasFinished(stream, true));
    return isCutShort && mindsCutShort ? [fault("ERR_STREAM_PREMATURE_CLOSE")] : [];
  };
  const listeners = {
    end() {
      hasEnded = true;
      afterSide(stream.writable && !writes, !writes || hasFinished);
    },
    finish() {
      hasFinished = true;
      afterSide(stream.readable && !reads, !reads || hasEnded);
    },
    error: options.error === false ? undefined : tell,
    close: () => tell(...verdict(true)),
  };
  const entries = Object.entries(listeners).filter(([, listener]) => listener);
  for (const [name, listener] of entries) stream.on(name, listener);
  const stopListening = () => entries.forEach(([name, listener]) => stream.removeListener(name, listener));

  function abort() {
    stopListening();
    tell(errors.abortError(signal));
  }

  const isOver = () => {
    if (traits.isClosed(stream)) return true;
    if (stream._writableState?.errorEmitted || stream._readableState?.errorEmitted) return !waitsForClose;
    const [isReadable, isWritable] = [traits.isReadable(stream), traits.isWritable(stream)];
    if (!reads && (!waitsForClose || isReadable) && (hasFinished || isWritable === false)) {
      // From Node 22 it waits for the callbacks of writes.
      if (!host.profile.finishedWaitsForWrites || !stream._writableState?.pendingcb) return true;
    }
    return !writes && (!waitsForClose || isWritable) && (hasEnded || isReadable === false);
  };
  if (isOver()) {
    const wasClosed = traits.isClosed(stream);
    // Node 26 decides at once, and listens for nothing.
    const decided = host.profile.finishedDecidesAtOnce ? verdict(wasClosed) : undefined;
    if (decided) stopListening();
    tick("the callback of `finished`", () => tell(...(decided ?? verdict(wasClosed))));
  }
  if (signal?.aborted) tick("aborting `finished`", abort);
  else signal?.addEventListener("abort", abort);
  return () => {
    isTold = true;
    noteEnd?.();
    signal?.removeEventListener("abort", abort);
    stopListening();
  };
}

/** @type {(stream: any, options?: any) => Promise<void>} */
const finishedPromise = (stream, options) =>
  new Promise((resolve, reject) => {
    const stop = finished(stream, options, (/** @type {unknown} */ error) => {
      noteEnd?.();
      if (options?.cleanup) stop();
      if (error) reject(error);
      else resolve();
    });
    const noteEnd = host.tracer?.noteCall("finished", { sources: [stream] });
  });

/** Destroys a stream that its user is done with: with an error, if it is not done itself. @type {(stream: any, error?: unknown) => void} */
function abandon(stream, error) {
  if (!stream || stream.destroyed) return;
  if (!error && (traits.isReadable(stream) || traits.isWritable(stream))) error = errors.abortError();
  if (typeof stream.destroy === "function") stream.destroy(error);
  else stream.close?.();
}

/** @type {(stream: any, isDone: boolean) => Promise<void>} */
function dispose(stream, isDone) {
  const reason = stream.destroyed || isDone ? null : errors.abortError();
  stream.destroy(reason);
  return new Promise((resolve, reject) => {
    finished(stream, (/** @type {unknown} */ error) =>
      error && error !== reason ? reject(error) : resolve(null),
    );
  });
}

module.exports = { abandon, dispose, finished, finishedPromise, needStream };
