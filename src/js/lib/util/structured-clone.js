"use strict";
// structuredClone.

const stack = require("../errors/stack");
const types = require("./types");
const { DOMException } = require("../host").engine;

const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const UNCLONEABLE = [
  types.isPromise,
  types.isWeakMap,
  types.isWeakSet,
  types.isGeneratorObject,
  types.isProxy,
];

/** @type {(what: string) => DOMException} */
const cannotClone = (what) => new DOMException(`${what} could not be cloned.`, "DataCloneError");

/** @type {(object: object, key: string, value: unknown, enumerable: boolean) => void} */
function define(object, key, value, enumerable) {
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

/**
 * Copies a value that holds nothing which could lead back to it; gives undefined for any other.
 * @type {(value: any, clone: (value: unknown) => any) => object | undefined}
 */
function copyLeaf(value, clone) {
  if (types.isDate(value)) return new Date(value.getTime());
  if (types.isRegExp(value)) return new RegExp(value.source, value.flags);
  if (types.isBoxedPrimitive(value)) return Object(clone(value.valueOf()));
  if (types.isArrayBuffer(value)) return value.slice(0);
  if (types.isSharedArrayBuffer(value)) return value;
  if (!ArrayBuffer.isView(value)) return undefined;
  const View = globalThis[value[Symbol.toStringTag]];
  return new View(clone(value.buffer), value.byteOffset, "length" in value ? value.length : value.byteLength);
}

/** @type {(value: any, copies: Map<object, object>) => unknown} */
function copyOf(value, copies) {
  if (typeof value === "function" || typeof value === "symbol") throw cannotClone(String(value));
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if (UNCLONEABLE.some((test) => test(value))) throw cannotClone(`#<${value.constructor?.name ?? "Object"}>`);

  const clone = (child) => copyOf(child, copies);
  const remember = (copy) => copies.set(value, copy).get(value);
  const leaf = copyLeaf(value, clone);
  if (leaf) return remember(leaf);

  if (types.isMap(value)) {
    const copy = remember(new Map());
    for (const [key, item] of [...value]) copy.set(clone(key), clone(item));
  } else if (types.isSet(value)) {
    const copy = remember(new Set());
    for (const item of [...value]) copy.add(clone(item));
  } else if (types.isNativeError(value)) {
    const copy = remember(new (ERRORS[value.name] ?? Error)(value.message));
    stack.setStack(copy, stack.stackOf(value));
    if (Object.hasOwn(value, "cause")) define(copy, "cause", clone(value.cause), false);
  } else {
    const copy = remember(Array.isArray(value) ? new Array(value.length) : {});
    for (const key of Object.keys(value)) define(copy, key, clone(value[key]), true);
  }
  return copies.get(value);
}

/** @type {(value: unknown, options?: { transfer?: Iterable<ArrayBuffer> }) => unknown} */
function structuredClone(value, options) {
  if (arguments.length === 0) {
    throw require("../errors/errors").coded(
      TypeError,
      "ERR_MISSING_ARGS",
      'The "value" argument must be specified',
    );
  }
  const transferred = [...(options?.transfer ?? [])];
  if (!transferred.every(types.isArrayBuffer)) {
    throw new DOMException("Found invalid object in transferList", "DataCloneError");
  }
  const copy = copyOf(value, new Map());
  for (const buffer of transferred) buffer.transfer(0);
  return copy;
}

module.exports = { structuredClone };
