// A writable side: one write at a time, the callbacks after each, and the steps from `end` to `finish`.
"use strict";

const host = require("../host");
const { Buffer } = require("../buffer/buffer");
const { codecFor } = require("../buffer/encodings");
const { SideState, badChunk, fault, isBytes, tick, tickToEmit } = require("./base");
const { fail, noteError } = require("./lifecycle");

/** @typedef {{ chunk: any, encoding: string, callback: Function }} Write */

const noCallback = () => {};
const SUCCESS = host.profile.writeCallsBackWithNull ? [null] : [];

class WritableState extends SideState {
  /** @type {Write[]} */
  buffered = [];
  corked = 0;
  writing = false;
  bufferProcessing = false;
  needDrain = false;
  /** The callbacks and steps that must be over before `finish`. */
  pendingcb = 0;
  ending = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  decodeStrings = true;
  /** @type {boolean | undefined} */
  writable;
  /** Those given to `end`. @type {Function[]} */
  endCallbacks = [];
  /** The write in progress. @type {{ size: number, callback: Function } | null} */
  current = null;
  /** Writes that ended at once and have the same callback share a tick. @type {{ count: number, callback: Function } | null} */
  batch = null;
  /** What `_write` is given to call. @type {(error?: unknown) => void} */
  onwrite;

  getBuffer() {
    return this.buffered.slice();
  }

  get bufferedRequestCount() {
    return this.buffered.length;
  }
}

/** @type {(state: WritableState, chunk: any) => number} */
const sizeOf = (state, chunk) => (state.objectMode ? 1 : chunk.length);

/** @type {(stream: any, size: number, callback: Function, start: (done: Function) => void) => void} */
function begin(stream, size, callback, start) {
  const state = stream._writableState;
  state.current = { size, callback };
  state.writing = state.sync = true;
  if (state.destroyed) state.onwrite(fault("ERR_STREAM_DESTROYED", "write"));
  else start(state.onwrite);
  state.sync = false;
}

/** @type {(stream: any, write: Write) => void} */
function writeOne(stream, { chunk, encoding, callback }) {
  begin(stream, sizeOf(stream._writableState, chunk), callback, (done) =>
    stream._write(chunk, encoding, done),
  );
}

/** @param {any} stream */
function writeBuffered(stream) {
  const state = stream._writableState;
  if (state.corked || state.bufferProcessing || state.destroyed || !state.constructed) return;
  if (state.buffered.length === 0) return;
  state.bufferProcessing = true;
  if (state.buffered.length > 1 && stream._writev) {
    const writes = state.buffered.slice();
    const callbacks = writes.map((write) => write.callback).filter((callback) => callback !== noCallback);
    const tellAll = (/** @type {unknown} */ error) => callbacks.forEach((callback) => callback(error));
    writes.allBuffers = writes.every((write) => write.encoding === "buffer");
    state.pendingcb -= writes.length - 1;
    begin(stream, state.length, callbacks.length > 0 ? tellAll : noCallback, (done) =>
      stream._writev(writes, done),
    );
    state.buffered = [];
  } else {
    do writeOne(stream, state.buffered.shift());
    while (state.buffered.length > 0 && !state.writing);
  }
  state.bufferProcessing = false;
}

/** @param {WritableState} state */
function failBuffered(state) {
  if (state.writing) return;
  for (const { chunk, callback } of state.buffered.splice(0)) {
    state.length -= sizeOf(state, chunk);
    callback(state.errored ?? fault("ERR_STREAM_DESTROYED", "write"));
  }
  for (const callback of state.endCallbacks.splice(0))
    callback(state.errored ?? fault("ERR_STREAM_DESTROYED", "end"));
}

/** @type {(stream: any, batch: { count: number, callback: Function }) => void} */
function afterWrite(stream, { count, callback }) {
  const state = stream._writableState;
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  for (let left = count; left > 0; left--) {
    state.pendingcb--;
    callback(...SUCCESS);
  }
  if (state.destroyed) failBuffered(state);
  finishIfDone(stream, host.profile.finishesInTickAfterWrite);
}

/** @type {(stream: any, callback: Function) => void} */
function queueAfterWrite(stream, callback) {
  const state = stream._writableState;
  const hasNews = (state.needDrain && state.length === 0) || state.objectMode;
  // From Node 22, a write with no callback takes a tick only for `drain`, or in object mode.
  if (host.profile.skipsTickOfSilentWrite && callback === noCallback && (state.batch || !hasNews)) {
    state.pendingcb--;
    if (state.ending) finishIfDone(stream, true);
  } else if (state.batch?.callback === callback) state.batch.count++;
  else {
    const batch = (state.batch = { count: 1, callback });
    tick("a stream's `drain` and the callbacks of its writes", () => {
      state.batch = null;
      afterWrite(stream, batch);
    });
  }
}

/** @type {(stream: any, error: unknown) => void} */
function endWrite(stream, error) {
  const state = stream._writableState;
  if (!state.current) return fail(stream, fault("ERR_MULTIPLE_CALLBACK"));
  const { sync, current } = state;
  state.length -= current.size;
  state.writing = false;
  state.current = null;
  if (error) {
    const failWrite = () => {
      state.pendingcb--;
      current.callback(error);
      failBuffered(state);
      fail(stream, error);
    };
    noteError(stream, error);
    return sync ? tick("failing a write to a stream", failWrite) : failWrite();
  }
  writeBuffered(stream);
  if (sync) queueAfterWrite(stream, current.callback);
  else afterWrite(stream, { count: 1, callback: current.callback });
}

/**
 * Gives whether the writer may go on, or the error if the stream takes no more.
 * @type {(stream: any, chunk: any, encoding: any, callback?: any) => boolean | Error}
 */
function write(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (typeof encoding === "function") [encoding, callback] = [null, encoding];
  if (typeof callback !== "function") callback = noCallback;
  if (chunk === null) throw fault("ERR_STREAM_NULL_VALUES");
  if (!state.objectMode || !host.profile.objectModeIgnoresEncoding) {
    encoding ||= state.defaultEncoding;
    if (encoding !== "buffer") codecFor(encoding);
  }
  if (!state.objectMode && (typeof chunk !== "string" || state.decodeStrings)) {
    if (typeof chunk === "string") chunk = Buffer.from(chunk, encoding);
    else if (!isBytes(chunk)) throw badChunk(chunk);
    else if (!(chunk instanceof Buffer))
      chunk = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    encoding = "buffer";
  }
  if (state.ending || state.destroyed) {
    const error = fault(state.ending ? "ERR_STREAM_WRITE_AFTER_END" : "ERR_STREAM_DESTROYED", "write");
    tick("telling a write that it has failed", callback, error);
    fail(stream, error, true);
    return error;
  }
  state.pendingcb++;
  state.length += sizeOf(state, chunk);
  // From Node 22, a write that is done at once does not count.
  const judgesFirst = host.profile.judgesWritesBeforeTrying;
  let hasRoom = state.length < state.highWaterMark;
  if (judgesFirst && !hasRoom) state.needDrain = true;
  if (state.writing || state.corked || state.errored || !state.constructed)
    state.buffered.push({ chunk, encoding, callback });
  else writeOne(stream, { chunk, encoding, callback });
  if (!judgesFirst) {
    hasRoom = state.length < state.highWaterMark || state.length === 0;
    if (!hasRoom) state.needDrain = true;
  }
  return hasRoom && !state.errored && !state.destroyed;
}

/** @param {WritableState} state */
function canFinish(state) {
  const isBusy = !state.constructed || state.writing || state.bufferProcessing;
  const isIdle = !isBusy && state.length === 0 && state.buffered.length === 0;
  const isOver =
    state.finished || state.destroyed || state.errored || state.errorEmitted || state.closeEmitted;
  return state.ending && isIdle && !isOver;
}

/** @param {any} stream */
function emitFinish(stream) {
  const { _writableState: state, _readableState: other } = stream;
  state.pendingcb--;
  state.finished = true;
  for (const callback of state.endCallbacks.splice(0)) callback(...SUCCESS);
  stream.emit("finish");
  if (state.autoDestroy && (!other || (other.autoDestroy && (other.endEmitted || other.readable === false))))
    stream.destroy();
}

/** @param {any} stream */
function callFinal(stream) {
  const state = stream._writableState;
  let isDone = false;
  const done = (/** @type {unknown} */ error) => {
    if (isDone) return fail(stream, error ?? fault("ERR_MULTIPLE_CALLBACK"));
    isDone = true;
    state.pendingcb--;
    if (error) {
      for (const callback of state.endCallbacks.splice(0)) callback(error);
      fail(stream, error, state.sync);
    } else if (canFinish(state)) {
      state.prefinished = true;
      stream.emit("prefinish");
      state.pendingcb++;
      tickToEmit("finish", emitFinish, stream);
    }
  };
  state.finalCalled = state.sync = true;
  state.pendingcb++;
  try {
    stream._final(done);
  } catch (error) {
    done(error);
  }
  state.sync = false;
}

/** @type {(stream: any, waitsATick?: boolean) => void} */
function finishIfDone(stream, waitsATick) {
  const state = stream._writableState;
  if (!canFinish(state)) return;
  if (!state.prefinished && !state.finalCalled) {
    if (typeof stream._final === "function") callFinal(stream);
    else {
      state.prefinished = true;
      stream.emit("prefinish");
    }
  }
  if (state.pendingcb !== 0) return;
  const finish = () => (canFinish(state) ? emitFinish(stream) : state.pendingcb--);
  state.pendingcb++;
  if (waitsATick) tickToEmit("finish", finish, stream);
  else finish();
}

/** @type {(stream: any, chunk: any, encoding: any, callback: any) => void} */
function end(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (typeof chunk === "function") [chunk, callback] = [null, chunk];
  else if (typeof encoding === "function") [encoding, callback] = [null, encoding];
  const written = chunk === null || chunk === undefined || write(stream, chunk, encoding);
  let error = written instanceof Error ? written : undefined;
  if (state.corked) {
    state.corked = 1;
    stream.uncork();
  }
  if (error) {
    // The callback is told below.
  } else if (!state.errored && !state.ending) {
    state.ending = true;
    finishIfDone(stream, true);
    state.ended = true;
  } else if (state.finished) error = fault("ERR_STREAM_ALREADY_FINISHED", "end");
  else if (state.destroyed) error = fault("ERR_STREAM_DESTROYED", "end");
  if (typeof callback !== "function") return;
  if (host.profile.endCallsBackWithError) error ??= state.errored ?? undefined;
  if (error || state.finished) tick("the callback of a stream's `end`", callback, error ?? SUCCESS[0]);
  else state.endCallbacks.push(callback);
}

module.exports = { WritableState, end, endWrite, failBuffered, finishIfDone, write, writeBuffered };
