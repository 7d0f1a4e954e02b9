"use strict";
// Buffer.

const { codecs, codecFor } = require("./encodings");
const host = require("../host");
const numbers = require("./numbers");
const errors = require("../errors/errors");

const INSPECT_MAX_BYTES = 50;
const MAX_LENGTH = 2 ** 31 - 1;

/** @type {(value: any, name: string, most?: number) => number | undefined} */
const checkOffset = (value, name, most) =>
  value === undefined ? value : errors.needInteger(value, name, 0, most);

/** @param {string} name */
const outOfBounds = (name) =>
  errors.coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);

/** @type {(value: unknown, name: string) => Uint8Array} */
function needBytes(value, name) {
  if (value instanceof Uint8Array) return value;
  throw errors.invalidType(name, "an instance of Buffer or Uint8Array", value);
}

/** @type {(value: string | number | Uint8Array, encoding?: string) => Uint8Array} */
function toBytes(value, encoding) {
  if (typeof value === "string") return codecFor(encoding || "utf8").encode(value);
  return value instanceof Uint8Array ? value : Uint8Array.of(value);
}

/** @type {(bytes: Uint8Array, start?: number, end?: number) => Uint8Array} */
function part(bytes, start = 0, end = bytes.length) {
  const whole = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  return whole.subarray(Math.max(start, 0), Math.max(end, 0));
}

/** @type {(bytes: Uint8Array, value: any, offset: any, encoding: string | undefined, step: 1 | -1) => number} */
function search(bytes, value, offset, encoding, step) {
  if (typeof offset === "string") [offset, encoding] = [undefined, offset];
  if (typeof value !== "number" && typeof value !== "string" && !(value instanceof Uint8Array))
    throw errors.invalidType(
      "value",
      "one of type number or string or an instance of Buffer or Uint8Array",
      value,
    );
  const needle = toBytes(value, encoding);
  const last = bytes.length - needle.length;
  let at = Math.trunc(offset);
  if (Number.isNaN(at)) at = step > 0 ? 0 : last;
  else if (at < 0) at += bytes.length;
  if (step > 0) at = Math.max(at, 0);
  if (step < 0 || needle.length === 0) at = Math.min(at, last);
  for (; at >= 0 && at <= last; at += step) {
    let matched = 0;
    while (matched < needle.length && bytes[at + matched] === needle[matched]) matched++;
    if (matched === needle.length) return at;
  }
  return -1;
}

/** The real constructor. `Buffer` shares its prototype, but can also be called without `new`. */
class Bytes extends Uint8Array {
  /** @type {(encoding?: string, start?: number, end?: number) => string} */
  toString(encoding = "utf8", start, end) {
    return codecFor(encoding).decode(part(this, start, end));
  }

  toJSON() {
    return { type: "Buffer", data: Array.from(this) };
  }

  /** @type {(start?: number, end?: number) => Bytes} */
  slice(start, end) {
    return /** @type {Bytes} */ (this.subarray(start, end));
  }

  /** @type {(other: Uint8Array) => boolean} */
  equals(other) {
    return Buffer.compare(this, needBytes(other, "otherBuffer")) === 0;
  }

  /** @type {(target: Uint8Array, targetStart?: number, targetEnd?: number, start?: number, end?: number) => number} */
  compare(target, targetStart, targetEnd, start, end) {
    needBytes(target, "target");
    const other = part(
      target,
      checkOffset(targetStart, "targetStart"),
      checkOffset(targetEnd, "targetEnd", target.length),
    );
    return Buffer.compare(
      part(this, checkOffset(start, "sourceStart"), checkOffset(end, "sourceEnd", this.length)),
      other,
    );
  }

  /** @type {(target: Uint8Array, targetStart?: number, start?: number, end?: number) => number} */
  copy(target, targetStart, start, end) {
    const room = part(needBytes(target, "target"), targetStart);
    if (targetStart < 0) throw errors.outOfRange("targetStart", ">= 0", targetStart);
    if (start < 0 || (start > this.length && host.profile.copyChecksSourceStart))
      throw errors.outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw errors.outOfRange("sourceEnd", ">= 0", end);
    const source = part(this, start, end).subarray(0, room.length);
    room.set(source);
    return source.length;
  }

  /** @type {(value: string | number | Uint8Array, offset?: number | string, encoding?: string) => number} */
  indexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, 1);
  }

  /** @type {(value: string | number | Uint8Array, offset?: number | string, encoding?: string) => number} */
  lastIndexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, -1);
  }

  /** @type {(value: string | number | Uint8Array, offset?: number | string, encoding?: string) => boolean} */
  includes(value, offset, encoding) {
    return this.indexOf(value, offset, encoding) >= 0;
  }

  /** @type {(text: string, ...offsetLengthEncoding: any[]) => number} */
  write(text, ...rest) {
    if (typeof text !== "string") throw errors.invalidType("string", "of type string", text);
    const codec = codecFor((typeof rest.at(-1) === "string" && rest.pop()) || "utf8");
    const offset = checkOffset(rest[0], "offset", this.length) ?? 0;
    const length = checkOffset(rest[1], "length", this.length) ?? this.length;
    const bytes = codec.encode(text);
    let count = Math.min(bytes.length, length, this.length - offset);
    // Never write part of a character.
    if (codec === codecs.utf8) while ((bytes[count] & 0xc0) === 0x80) count--;
    if (codec === codecs.utf16le) count -= count % 2;
    this.set(bytes.subarray(0, count), offset);
    return count;
  }

  /** @type {(value: string | number | Uint8Array, ...startEndEncoding: any[]) => this} */
  fill(value, ...rest) {
    const pattern = toBytes(value, typeof rest.at(-1) === "string" ? rest.pop() : undefined);
    if (typeof value === "string" && (rest[2] ?? undefined) !== undefined)
      errors.needType(rest[2], "encoding", "string");
    const range = part(this, checkOffset(rest[0], "offset"), checkOffset(rest[1], "end", this.length));
    if (pattern.length === 0 && value !== "" && range.length > 0) throw errors.invalidValue("value", value);
    if (pattern.length <= 1) range.fill(pattern[0]);
    else for (let at = 0; at < range.length; at++) range[at] = pattern[at % pattern.length];
    return this;
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    const shown = this.toString("hex", 0, INSPECT_MAX_BYTES).replace(/..(?!$)/g, "$& ");
    const left = this.length - INSPECT_MAX_BYTES;
    return `<Buffer ${shown}${left > 0 ? ` ... ${left} more byte${left > 1 ? "s" : ""}` : ""}>`;
  }
}

/** Its static members are added below. @type {any} */
const Buffer = function (value, encodingOrOffset, length) {
  return typeof value === "number" ? Buffer.alloc(value) : Buffer.from(value, encodingOrOffset, length);
};

/** @type {(value: unknown) => boolean} */
const isArrayBuffer = (value) =>
  value instanceof ArrayBuffer || value?.[Symbol.toStringTag] === "SharedArrayBuffer";

Buffer.prototype = Bytes.prototype;
Object.defineProperty(Bytes.prototype, "constructor", { value: Buffer });
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes });
Object.assign(Bytes.prototype, numbers.methods);
for (const name of host.watched ? ["buffer", "byteOffset"] : []) {
  Object.defineProperty(Bytes.prototype, name, {
    get() {
      if (this.length < Buffer.poolSize / 2 && require("../errors/stack").isCalledByProgram())
        host.differs(`reads the \`${name}\` of a small Buffer`, "Node may cut that from a larger pool");
      return Reflect.get(Uint8Array.prototype, name, this);
    },
    configurable: true,
  });
}
errors.withRefusals(
  Bytes.prototype,
  "buffer.",
  "readIntBE readIntLE readUIntBE readUIntLE writeIntBE writeIntLE writeUIntBE writeUIntLE swap16 swap32 swap64",
);

Object.assign(Buffer, {
  poolSize: 8192,
  from(value, encodingOrOffset, length) {
    if (typeof value === "string")
      return new Bytes(toBytes(value, typeof encodingOrOffset === "string" && encodingOrOffset));
    if (isArrayBuffer(value)) {
      const offset = Number(encodingOrOffset) || 0;
      if (offset > value.byteLength) throw outOfBounds("offset");
      if (length > value.byteLength - offset) throw outOfBounds("length");
      return new Bytes(value, offset, length < 0 ? 0 : length);
    }
    const inner = typeof value === "object" ? value?.valueOf?.() : undefined;
    if (inner !== value && (typeof inner === "string" || (inner && typeof inner === "object")))
      return Buffer.from(inner, encodingOrOffset, length);
    if (typeof value === "object" && value?.length !== undefined) return new Bytes(value);
    if (value?.type === "Buffer" && Array.isArray(value.data)) return new Bytes(value.data);
    const text = value?.[Symbol.toPrimitive]?.("string");
    if (typeof text === "string") return Buffer.from(text, encodingOrOffset);
    const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
    throw errors.invalidType("first argument", expected, value);
  },
  of: (...bytes) => new Bytes(bytes),
  alloc(size, fill, encoding) {
    if (typeof size !== "number") throw errors.invalidType("size", "of type number", size);
    if (!(size >= 0 && size <= MAX_LENGTH)) {
      throw host.profile.badSizeIsOutOfRange
        ? errors.outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size)
        : errors.invalidValue("size", size, "is invalid", RangeError);
    }
    return fill === undefined ? new Bytes(size) : new Bytes(size).fill(fill, 0, undefined, encoding);
  },
  allocUnsafe: (size) => Buffer.alloc(size),
  allocUnsafeSlow: (size) => Buffer.alloc(size),
  isBuffer: (value) => value instanceof Bytes,
  isEncoding: (encoding) => typeof encoding === "string" && encoding.toLowerCase() in codecs,
  byteLength(value, encoding) {
    if (typeof value === "string") return toBytes(value, Buffer.isEncoding(encoding) && encoding).length;
    if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return value.byteLength;
    throw errors.invalidType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  },
  concat(list, length) {
    if (!Array.isArray(list)) throw errors.invalidType("list", "an instance of Array", list);
    const total = list.reduce((sum, bytes, at) => sum + needBytes(bytes, `list[${at}]`).length, 0);
    const result = Buffer.alloc(list.length > 0 ? (checkOffset(length, "length") ?? total) : 0);
    list.reduce((at, bytes) => at + Bytes.prototype.copy.call(bytes, result, at), 0);
    return result;
  },
  compare(left, right) {
    const shared = Math.min(needBytes(left, "buf1").length, needBytes(right, "buf2").length);
    for (let at = 0; at < shared; at++) if (left[at] !== right[at]) return Math.sign(left[at] - right[at]);
    return Math.sign(left.length - right.length);
  },
});

errors.withRefusals(Buffer, "Buffer.", "copyBytesFrom");
errors.withRefusals(
  Buffer.prototype,
  "buffer.",
  `readUintBE readUintLE writeUintBE writeUintLE ${"ascii base64 base64url hex latin1 ucs2 utf8".replace(/\w+/g, "$&Slice $&Write")}`,
);

module.exports = errors.withRefusals(
  { Buffer, INSPECT_MAX_BYTES, atob, btoa, constants: { MAX_LENGTH }, kMaxLength: MAX_LENGTH },
  "buffer.",
  "Blob File isAscii isUtf8 resolveObjectURL transcode",
);
