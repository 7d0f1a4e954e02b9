"use strict";
// A Buffer's methods that read and write numbers, such as readUInt16BE.

const errors = require("../errors/errors");

const { outOfRange } = errors;

/** @type {(bytes: Uint8Array, offset: number, size: number) => DataView} */
function viewAt(bytes, offset, size) {
  if (typeof offset !== "number") throw errors.invalidType("offset", "of type number", offset);
  if (!Number.isInteger(offset)) throw outOfRange("offset", "an integer", offset);
  const last = bytes.length - size;
  if (last < 0)
    throw errors.coded(
      RangeError,
      "ERR_BUFFER_OUT_OF_BOUNDS",
      "Attempt to access memory outside buffer bounds",
    );
  if (offset < 0 || offset > last) throw outOfRange("offset", `>= 0 and <= ${last}`, offset);
  return new DataView(bytes.buffer, bytes.byteOffset + offset, size);
}

/**
 * DataView's name for a type, its size, and the least and greatest value that it holds.
 * @type {Record<string, [string, number, number | bigint, number | bigint]>}
 */
const TYPES = {
  Int8: ["Int8", 1, -0x80, 0x7f],
  UInt8: ["Uint8", 1, 0, 0xff],
  Int16: ["Int16", 2, -0x8000, 0x7fff],
  UInt16: ["Uint16", 2, 0, 0xffff],
  Int32: ["Int32", 4, -0x80000000, 0x7fffffff],
  UInt32: ["Uint32", 4, 0, 0xffffffff],
  BigInt64: ["BigInt64", 8, -(2n ** 63n), 2n ** 63n - 1n],
  BigUInt64: ["BigUint64", 8, 0n, 2n ** 64n - 1n],
  Float: ["Float32", 4, -Infinity, Infinity],
  Double: ["Float64", 8, -Infinity, Infinity],
};

/** @type {Record<string, (this: Uint8Array, ...values: any[]) => unknown>} */
const methods = {};
for (const [name, [type, size, least, greatest]] of Object.entries(TYPES)) {
  for (const order of size === 1 ? [""] : ["LE", "BE"]) {
    const alias = name.replace("UInt", "Uint");
    methods[`read${name}${order}`] = methods[`read${alias}${order}`] = function (offset = 0) {
      return viewAt(this, offset, size)[`get${type}`](0, order === "LE");
    };
    methods[`write${name}${order}`] = methods[`write${alias}${order}`] = function (value, offset = 0) {
      if (value < least || value > greatest)
        throw outOfRange("value", `>= ${least} and <= ${greatest}`, value);
      viewAt(this, offset, size)[`set${type}`](0, value, order === "LE");
      return offset + size;
    };
  }
}

module.exports = { methods };
