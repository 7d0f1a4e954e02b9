// `string_decoder`.
"use strict";

const errors = require("../errors/errors");
const { Decoder } = require("./chunks");

const DECODER = Symbol("kNativeDecoder");

/** Not a class, since older code inherits with `StringDecoder.call(this)`. @type {any} */
const StringDecoder = /** @this {any} */ function StringDecoder(encoding) {
  Object.defineProperty(this, DECODER, { value: new Decoder(encoding) });
  this.encoding = this[DECODER].encoding;
};

/** @param {unknown} chunk */
StringDecoder.prototype.write = function write(chunk) {
  if (typeof chunk === "string") return chunk;
  if (!ArrayBuffer.isView(chunk))
    throw errors.invalidType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
  return this[DECODER].write(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
};

/** @param {unknown} [chunk] */
StringDecoder.prototype.end = function end(chunk) {
  return (chunk === undefined ? "" : this.write(chunk)) + this[DECODER].end();
};

module.exports = { StringDecoder };
