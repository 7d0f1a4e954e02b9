// Questions about any stream: one of these, a socket, or one from a library.
"use strict";

/** @typedef {(stream: any) => boolean} Test */

/** @type {Test} */
const hasReadableSide = (stream) =>
  typeof stream?.pipe === "function" &&
  typeof stream.on === "function" &&
  (!stream._writableState || (Boolean(stream._readableState) && stream._readableState.readable !== false));

/** @type {Test} */
const hasWritableSide = (stream) =>
  typeof stream?.write === "function" &&
  typeof stream.on === "function" &&
  stream._writableState?.writable !== false;

/** @type {Test} */
const isStream = (stream) =>
  Boolean(stream?._readableState || stream?._writableState) ||
  hasReadableSide(stream) ||
  hasWritableSide(stream);

/** @type {Test} */
const isIterable = (value) =>
  typeof value?.[Symbol.asyncIterator] === "function" || typeof value?.[Symbol.iterator] === "function";

/** @type {(stream: any) => any} */
const errorOf = (stream) => stream._writableState?.errored || stream._readableState?.errored || null;

/**
 * With `orAboutTo`, it is enough that nothing is left to read.
 * @type {(stream: any, orAboutTo?: boolean) => boolean}
 */
function hasEnded(stream, orAboutTo) {
  const state = stream._readableState;
  if (!state) return stream.readableEnded === true;
  return !state.errored && Boolean(state.endEmitted || (orAboutTo && state.ended && state.length === 0));
}

/** @type {(stream: any, orAboutTo?: boolean) => boolean} */
function hasFinished(stream, orAboutTo) {
  const state = stream._writableState;
  if (stream.writableFinished === true || !state) return stream.writableFinished === true;
  return !state.errored && Boolean(state.finished || (orAboutTo && state.ended && state.length === 0));
}

/** Null if it does not say. @type {(stream: any) => boolean | null} */
const isReadable = (stream) =>
  typeof stream?.readable === "boolean"
    ? !stream.destroyed && hasReadableSide(stream) && stream.readable && !hasEnded(stream)
    : null;

/** @type {(stream: any) => boolean | null} */
const isWritable = (stream) =>
  typeof stream?.writable === "boolean"
    ? !stream.destroyed && hasWritableSide(stream) && stream.writable && !stream.writableEnded
    : null;

/** @type {Test} */
const isClosed = (stream) =>
  Boolean(stream._writableState?.closed || stream._readableState?.closed || stream.closed === true);

/** Whether `close` is sure to follow its last event. @type {Test} */
function closesItself(stream) {
  const state = stream._writableState ?? stream._readableState;
  return Boolean(state?.autoDestroy && state.emitClose && state.closed === false);
}

module.exports = {
  closesItself,
  errorOf,
  hasEnded,
  hasFinished,
  hasReadableSide,
  hasWritableSide,
  isClosed,
  isIterable,
  isReadable,
  isStream,
  isWritable,
};
