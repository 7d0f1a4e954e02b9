// What streams are given to write, and the text of what they read.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");

/** @type {(chunk: unknown, encoding: unknown) => Uint8Array} */
exports.bytesOf = (chunk, encoding) => {
  if (chunk === null)
    throw errors.coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  const isNamed = encoding && typeof encoding !== "function" && encoding !== "buffer";
  const codec = isNamed ? require("./encodings").codecFor(encoding) : undefined;
  if (typeof chunk === "string") return codec ? codec.encode(chunk) : host.encodeUtf8(chunk);
  if (ArrayBuffer.isView(chunk)) return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  throw errors.invalidType(
    "chunk",
    "of type string or an instance of Buffer, TypedArray, or DataView",
    chunk,
  );
};

/** Keeps a character that one chunk leaves unfinished for the next. */
exports.Decoder = class Decoder {
  #codec;
  #held = new Uint8Array(0);

  /** @param {unknown} encoding */
  constructor(encoding) {
    this.#codec = require("./encodings").codecFor(encoding || "utf8");
    this.encoding = this.#codec.name;
  }

  /** @param {Uint8Array} chunk */
  write(chunk) {
    const all = new Uint8Array(this.#held.length + chunk.length);
    all.set(this.#held);
    all.set(chunk, this.#held.length);
    const whole = all.length - (this.#codec.unfinished?.(all) ?? 0);
    this.#held = all.slice(whole);
    return this.#codec.decode(all.subarray(0, whole));
  }

  end() {
    const rest = this.#held;
    this.#held = new Uint8Array(0);
    return this.#codec.decode(rest);
  }
};
