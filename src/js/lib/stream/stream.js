// `stream` and `stream/promises`.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { Stream, getDefaultHighWaterMark, setDefaultHighWaterMark } = require("./base");
const { abandon, finished, finishedPromise, needStream } = require("./finished");
const { addAbortSignal } = require("./lifecycle");
const { pipeline, pipelinePromise } = require("./pipeline");
const traits = require("./traits");

const promises = { finished: finishedPromise, pipeline: pipelinePromise };
for (const call of [finished, pipeline]) {
  Object.defineProperty(call, Symbol.for("nodejs.util.promisify.custom"), { value: promises[call.name] });
}

Object.assign(Stream, require("./duplex"), {
  Stream,
  Readable: require("./readable"),
  Writable: require("./writable"),
  finished,
  pipeline,
  promises,
  destroy: abandon,
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
  addAbortSignal(/** @type {AbortSignal} */ signal, /** @type {unknown} */ stream) {
    needStream(stream, "stream");
    return addAbortSignal(signal, stream);
  },
  isReadable: traits.isReadable,
  isWritable: traits.isWritable,
  isDestroyed: (/** @type {any} */ stream) => (traits.isStream(stream) ? Boolean(stream.destroyed) : null),
  isDisturbed: (/** @type {any} */ stream) => Boolean(stream?.readableDidRead || stream?.readableAborted),
  isErrored: (/** @type {any} */ stream) =>
    Boolean((stream?._readableState ?? stream?._writableState)?.errorEmitted),
});
// Sockets and the standard streams are only emitters here, and streams in Node.
for (const Kind of [Stream, Stream.Readable, Stream.Writable, Stream.Duplex]) {
  const isInstance = Kind[Symbol.hasInstance];
  /** @this {Function} */
  function value(/** @type {any} */ object) {
    if (this !== Kind || !host.actAsStreams?.has(object)) return isInstance.call(this, object);
    if (object.fd !== undefined && Kind !== Stream && Kind !== Stream.Writable)
      host.differs("asks whether a standard stream is readable", "that depends on where Node's output goes");
    return true;
  }
  Object.defineProperty(Kind, Symbol.hasInstance, { value });
}
module.exports = errors.withRefusals(Stream, "stream.", "compose duplexPair");
