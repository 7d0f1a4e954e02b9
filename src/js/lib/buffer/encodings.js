"use strict";
// The encodings between a Buffer and a string.

const { decodeUtf8, encodeUtf8 } = require("../host");

/**
 * @typedef {object} Codec
 * @property {string} name
 * @property {(text: string) => Uint8Array} encode
 * @property {(bytes: Uint8Array) => string} decode
 * @property {(bytes: Uint8Array) => number} [unfinished] How many bytes at the end need more to follow.
 */

/** @type {(bytes: Uint8Array) => number} */
function unfinishedUtf8(bytes) {
  for (let count = 1; count <= Math.min(3, bytes.length); count++) {
    const byte = bytes[bytes.length - count];
    if ((byte & 0xc0) === 0x80) continue;
    return byte >= 0xc2 && byte <= 0xf4 && count < Math.clz32(~byte << 24) ? count : 0;
  }
  return 0;
}

/** @type {(units: Uint8Array | Uint16Array) => string} */
function fromCodeUnits(units) {
  let text = "";
  // In pieces, since a call takes only so many arguments.
  for (let at = 0; at < units.length; at += 8192)
    text += String.fromCharCode(...units.subarray(at, at + 8192));
  return text;
}

/** @type {(Units: new (length: number) => any, text: string) => any} */
const toCodeUnits = (Units, text) => new Units(text.length).map((_, at) => text.charCodeAt(at));

/** @type {Codec} */
const utf8 = {
  name: "utf8",
  encode: (text) => encodeUtf8(text.toWellFormed()),
  decode: decodeUtf8,
  unfinished: unfinishedUtf8,
};

/** @type {Codec} */
const latin1 = { name: "latin1", encode: (text) => toCodeUnits(Uint8Array, text), decode: fromCodeUnits };

/** @type {Codec} */
const ascii = {
  name: "ascii",
  encode: latin1.encode,
  decode: (bytes) => fromCodeUnits(bytes.map((byte) => byte & 0x7f)),
};

/** @type {Codec} */
const utf16le = {
  name: "utf16le",
  unfinished(bytes) {
    const odd = bytes.length % 2;
    const endsInHighSurrogate = (bytes[bytes.length - odd - 1] & 0xfc) === 0xd8;
    return odd + (endsInHighSurrogate ? 2 : 0);
  },
  encode: (text) => new Uint8Array(toCodeUnits(Uint16Array, text).buffer),
  decode: (bytes) => fromCodeUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};

/** @type {Codec} */
const hex = {
  name: "hex",
  encode(text) {
    const length = text.search(/[^\da-f]|$/i) >> 1;
    return new Uint8Array(length).map((_, at) => parseInt(text.slice(2 * at, 2 * at + 2), 16));
  },
  decode: (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""),
};

/** @type {Codec} */
const base64 = {
  name: "base64",
  unfinished: (bytes) => bytes.length % 3,
  encode(text) {
    // Node takes either alphabet, and skips whatever belongs to neither.
    const digits = text
      .split("=", 1)[0]
      .replaceAll("-", "+")
      .replaceAll("_", "/")
      .replace(/[^A-Za-z\d+/]/g, "");
    return latin1.encode(atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits));
  },
  decode: (bytes) => btoa(fromCodeUnits(bytes)),
};

/** @type {Codec} */
const base64url = {
  ...base64,
  name: "base64url",
  decode: (bytes) => base64.decode(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
};

/** @type {Record<string, Codec>} */
const codecs = {
  __proto__: null,
  ascii,
  base64,
  base64url,
  binary: latin1,
  hex,
  latin1,
  ucs2: utf16le,
  "ucs-2": utf16le,
  utf16le,
  "utf-16le": utf16le,
  utf8,
  "utf-8": utf8,
};

/** @type {(encoding: unknown) => Codec} */
function codecFor(encoding) {
  const codec = codecs[String(encoding).toLowerCase()];
  if (!codec)
    throw require("../errors/errors").coded(
      TypeError,
      "ERR_UNKNOWN_ENCODING",
      `Unknown encoding: ${encoding}`,
    );
  return codec;
}

module.exports = { codecs, codecFor };
