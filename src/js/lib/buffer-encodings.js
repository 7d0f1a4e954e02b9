"use strict";
// The encodings between a Buffer and a string.

const { decodeUtf8, encodeUtf8 } = require("./host");

/** @typedef {{ encode: (text: string) => Uint8Array, decode: (bytes: Uint8Array) => string }} Codec */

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
const utf8 = { encode: (text) => encodeUtf8(text.toWellFormed()), decode: decodeUtf8 };

/** @type {Codec} */
const latin1 = { encode: (text) => toCodeUnits(Uint8Array, text), decode: fromCodeUnits };

/** @type {Codec} */
const ascii = { encode: latin1.encode, decode: (bytes) => fromCodeUnits(bytes.map((byte) => byte & 0x7f)) };

/** @type {Codec} */
const utf16le = {
  encode: (text) => new Uint8Array(toCodeUnits(Uint16Array, text).buffer),
  decode: (bytes) => fromCodeUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};

/** @type {Codec} */
const hex = {
  encode(text) {
    const length = text.search(/[^\da-f]|$/i) >> 1;
    return new Uint8Array(length).map((_, at) => parseInt(text.slice(2 * at, 2 * at + 2), 16));
  },
  decode: (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""),
};

/** @type {Codec} */
const base64 = {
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
  encode: base64.encode,
  decode: (bytes) => base64.decode(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
};

/** @type {Record<string, Codec>} */
module.exports = {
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
