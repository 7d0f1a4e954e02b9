"use strict";
// TextEncoder and TextDecoder, for UTF-8.

const errors = require("../errors/errors");
const { decodeUtf8, encodeUtf8, refuse } = require("../host");

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  /** @type {(text?: string) => Uint8Array} */
  encode(text = "") {
    return encodeUtf8(`${text}`.toWellFormed());
  }

  /** @type {(text: string, target: Uint8Array) => { read: number, written: number }} */
  encodeInto(text, target) {
    const bytes = this.encode(text);
    let written = Math.min(bytes.length, target.length);
    while ((bytes[written] & 0xc0) === 0x80) written--;
    target.set(bytes.subarray(0, written));
    return { read: decodeUtf8(bytes.subarray(0, written)).length, written };
  }
}

/** @type {(input: unknown) => Uint8Array} */
function bytesOf(input) {
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (require("../util/types").isAnyArrayBuffer(input))
    return new Uint8Array(/** @type {ArrayBuffer} */ (input));
  throw errors.invalidType(
    "input",
    "an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView",
    input,
  );
}

class TextDecoder {
  #held = new Uint8Array(0);
  #isAtStart = true;

  /**
   * @param {string} [label]
   * @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options]
   */
  constructor(label = "utf-8", options = {}) {
    if (!/^\s*(utf-?8|unicode-1-1-utf-8)\s*$/i.test(label)) refuse(`new TextDecoder("${label}")`);
    this.encoding = "utf-8";
    this.fatal = Boolean(options?.fatal);
    this.ignoreBOM = Boolean(options?.ignoreBOM);
  }

  /** @type {(input?: ArrayBuffer | ArrayBufferView, options?: { stream?: boolean }) => string} */
  decode(input = new Uint8Array(0), options = {}) {
    const fresh = bytesOf(input);
    const all = new Uint8Array(this.#held.length + fresh.length);
    all.set(this.#held);
    all.set(fresh, this.#held.length);
    const bytes = all.subarray(
      0,
      all.length - (options?.stream ? require("./encodings").codecs.utf8.unfinished(all) : 0),
    );
    this.#held = all.slice(bytes.length);

    const text = decodeUtf8(bytes);
    const dropsMark = this.#isAtStart && !this.ignoreBOM && text.startsWith("\ufeff");
    this.#isAtStart = !options?.stream || (this.#isAtStart && text === "");
    // Only valid input survives the round trip.
    if (this.fatal && text.includes("\ufffd") && encodeUtf8(text).some((byte, at) => byte !== bytes[at])) {
      const message = "The encoded data was not valid for encoding utf-8";
      throw errors.coded(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", message);
    }
    return dropsMark ? text.slice(1) : text;
  }
}

module.exports = { TextDecoder, TextEncoder };
