// A readable side: its buffer, when it asks for more, and in which tick it tells of what it has.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { Buffer } = require("../buffer/buffer");
const { SideState, badChunk, fault, isBytes, tick, tickToEmit } = require("./base");
const { fail } = require("./lifecycle");

const GIB = 2 ** 30;

class ReadableState extends SideState {
  /** @type {any[]} */
  buffer = [];
  /** @type {any[]} */
  pipes = [];
  /** The targets whose `drain` it waits for. */
  awaitDrainWriters = new Set();
  /** Null until someone asks for data. @type {boolean | null} */
  flowing = null;
  paused = false;
  endEmitted = false;
  dataEmitted = false;
  /** `_read` has been called and has not pushed yet. */
  reading = false;
  readingMore = false;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  resumeScheduled = false;
  /** @type {any} */
  decoder = null;
  /** @type {string | null} */
  encoding = null;
  /** @type {boolean | undefined} */
  readable;
}

/** @type {(stream: any, chunk: unknown) => void} */
function emitData(stream, chunk) {
  stream._readableState.dataEmitted = true;
  stream.emit("data", chunk);
}

/** From Node 22, only queueing `readable` withdraws the wish. @type {(state: ReadableState, wants: boolean) => void} */
function wantMore(state, wants) {
  state.needReadable = wants || (host.profile.keepsNeedReadable && state.needReadable);
}

/** @param {any} stream */
function flow(stream) {
  while (stream._readableState.flowing && stream.read() !== null);
}

/** @param {any} stream */
function emitReadable(stream) {
  const state = stream._readableState;
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  wantMore(state, !state.flowing && !state.ended && state.length <= state.highWaterMark);
  flow(stream);
}

/** @param {any} stream */
function queueReadable(stream) {
  const state = stream._readableState;
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  tickToEmit("readable", emitReadable, stream);
}

/** @param {any} stream */
function fillBuffer(stream) {
  const state = stream._readableState;
  const hasRoom = () => state.length < state.highWaterMark || (state.flowing && state.length === 0);
  for (let before = -1; before !== state.length && !state.ended && !state.reading && hasRoom();) {
    before = state.length;
    stream.read(0);
  }
  state.readingMore = false;
}

/** @param {any} stream */
function queueFilling(stream) {
  const state = stream._readableState;
  if (state.readingMore || !state.constructed || (host.profile.skipsReadMoreWhileReading && state.reading))
    return;
  state.readingMore = true;
  tick("filling a stream's buffer", fillBuffer, stream);
}

/** @param {any} stream */
function emitEnd(stream) {
  const { _readableState: state, _writableState: other } = stream;
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit("end");
  if (stream.writable && stream.allowHalfOpen === false) {
    tick("ending a stream whose readable side has ended", () => {
      if (stream.writable && !stream.writableEnded && !stream.destroyed) stream.end();
    });
  } else if (
    state.autoDestroy &&
    (!other || (other.autoDestroy && (other.finished || other.writable === false)))
  ) {
    stream.destroy();
  }
}

/** @param {any} stream */
function queueEnd(stream) {
  if (!stream._readableState.endEmitted) tickToEmit("end", emitEnd, stream);
}

/** @type {(state: ReadableState, chunk: any, atFront?: boolean) => void} */
function store(state, chunk, atFront) {
  state.length += state.objectMode ? 1 : chunk.length;
  if (atFront) state.buffer.unshift(chunk);
  else state.buffer.push(chunk);
}

/** @param {any} stream */
function receiveEnd(stream) {
  const state = stream._readableState;
  state.reading = false;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) store(state, rest);
  state.ended = true;
  if (state.sync) return queueReadable(stream);
  state.needReadable = false;
  state.emittedReadable = true;
  emitReadable(stream);
}

/** @type {(stream: any, chunk: unknown, atFront: boolean) => void} */
function accept(stream, chunk, atFront) {
  const state = stream._readableState;
  if (state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0) {
    state.awaitDrainWriters.clear();
    emitData(stream, chunk);
  } else {
    store(state, chunk, atFront);
    if (state.needReadable) queueReadable(stream);
  }
  queueFilling(stream);
}

/** `push` and `unshift`. @type {(stream: any, chunk: any, encoding: string | undefined, atFront: boolean) => boolean} */
function add(stream, chunk, encoding, atFront) {
  const state = stream._readableState;
  let isDecoded = false;
  if (chunk === null) {
    receiveEnd(stream);
    return false;
  }
  if (!state.objectMode) {
    if (typeof chunk === "string") {
      encoding ||= state.defaultEncoding;
      isDecoded = encoding === state.encoding;
      if (!isDecoded) chunk = Buffer.from(chunk, encoding);
      if (!isDecoded && atFront && state.encoding) chunk = chunk.toString(state.encoding);
    } else if (isBytes(chunk)) {
      if (!(chunk instanceof Buffer)) chunk = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    } else if (chunk !== undefined) {
      fail(stream, badChunk(chunk));
      return false;
    }
  }
  if (!state.objectMode && !chunk?.length) {
    if (!atFront) {
      state.reading = false;
      queueFilling(stream);
    }
  } else if (atFront ? state.endEmitted : state.ended) {
    fail(stream, fault(atFront ? "ERR_STREAM_UNSHIFT_AFTER_END_EVENT" : "ERR_STREAM_PUSH_AFTER_EOF"));
  } else if (state.destroyed || state.errored) {
    return false;
  } else if (atFront) {
    accept(stream, chunk, true);
  } else {
    state.reading = false;
    if (state.decoder && !isDecoded) chunk = state.decoder.write(chunk);
    if (state.objectMode || chunk.length > 0) accept(stream, chunk, false);
    else queueFilling(stream);
  }
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

/** How much a call of `read` can give now. NaN asks for whatever there is. @type {(state: ReadableState, size: number) => number} */
function available(state, size) {
  if (size <= 0 || (state.length === 0 && state.ended)) return 0;
  if (state.objectMode) return 1;
  if (Number.isNaN(size)) {
    const takesOneChunk = state.flowing || (host.profile.readTakesOneChunk && !state.decoder);
    return takesOneChunk && state.length > 0 ? state.buffer[0].length : state.length;
  }
  if (size <= state.length) return size;
  return state.ended ? state.length : 0;
}

/** @type {(state: ReadableState, size: number) => any} */
function take(state, size) {
  if (state.length === 0) return null;
  state.length -= size;
  if (state.objectMode) return state.buffer.shift();
  const parts = [];
  for (let left = size; left > 0; left -= parts.at(-1).length) {
    const first = state.buffer.shift();
    parts.push(first.length > left ? first.slice(0, left) : first);
    if (first.length > left) state.buffer.unshift(first.slice(left));
  }
  if (state.decoder) return parts.join("");
  return parts.length === 1 ? parts[0] : Buffer.concat(parts);
}

/** @param {any} stream */
function askForMore(stream) {
  const state = stream._readableState;
  state.reading = state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    fail(stream, error);
  }
  state.sync = false;
}

/** @type {(stream: any, wanted: any) => any} */
function read(stream, wanted) {
  const state = stream._readableState;
  const asked = Number.isInteger(wanted) ? wanted : Number.parseInt(wanted, 10);
  if (asked > state.highWaterMark) {
    if (asked > GIB) throw errors.outOfRange("size", "<= 1GiB", asked);
    state.highWaterMark = 2 ** (32 - Math.clz32(asked - 1));
  }
  if (asked !== 0) state.emittedReadable = false;
  const isFull = state.length >= Math.max(state.highWaterMark, 1);
  if (asked === 0 && state.needReadable && (isFull || state.ended)) {
    if (state.length === 0) queueEnd(stream);
    else queueReadable(stream);
    return null;
  }
  let size = available(state, asked);
  if (size === 0 && state.ended) {
    if (state.length === 0) queueEnd(stream);
    return null;
  }
  const runsLow = state.needReadable || state.length === 0 || state.length - size < state.highWaterMark;
  if (runsLow && state.constructed && !(state.ended || state.reading || state.destroyed || state.errored)) {
    askForMore(stream);
    if (!state.reading) size = available(state, asked);
  }
  const chunk = size > 0 ? take(state, size) : null;
  if (chunk === null) {
    wantMore(state, state.length <= state.highWaterMark);
    size = 0;
  } else state.awaitDrainWriters.clear();
  if (state.length === 0) {
    if (!state.ended) state.needReadable = true;
    else if (asked !== size) queueEnd(stream);
  }
  if (chunk !== null && !state.errorEmitted && !state.closeEmitted) emitData(stream, chunk);
  return chunk;
}

/** @param {any} stream */
function startFlowing(stream) {
  const state = stream._readableState;
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit("resume");
  flow(stream);
  if (state.flowing && !state.reading) stream.read(0);
}

/** @param {any} stream */
function resume(stream) {
  const state = stream._readableState;
  state.paused = false;
  if (state.flowing) return;
  state.flowing = !state.readableListening;
  if (!state.resumeScheduled) tick("letting a stream's data flow", startFlowing, stream);
  state.resumeScheduled = true;
}

/** A listener for `readable` takes over from the flow. @param {any} stream */
function startListening(stream) {
  const state = stream._readableState;
  if (state.endEmitted || state.readableListening) return;
  state.readableListening = state.needReadable = true;
  state.flowing = state.emittedReadable = false;
  if (state.length > 0) queueReadable(stream);
  else if (!state.reading) {
    tick("a stream's first read", () => {
      stream.read(0);
    });
  }
}

/** A tick after a listener for `readable` has gone. @param {any} stream */
function reviewListeners(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && !state.paused) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

module.exports = { ReadableState, add, queueFilling, read, resume, reviewListeners, startListening };
