"use strict";
// util.types: which built-in kind a value is.

/** @typedef {(value: unknown) => boolean} Test */

const typedArrayName = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
).get;

/** @type {(name: string) => Test} */
const tagged = (name) => (value) =>
  typeof value === "object" && Object.prototype.toString.call(value) === `[object ${name}]`;

/**
 * Inheriting from a built-in does not make a value one, so try a method that needs the real thing.
 * @type {(Constructor: Function, member: string) => Test}
 */
const branded = (Constructor, member) => (value) => {
  if (typeof value !== "object" || !(value instanceof Constructor)) return false;
  const { get, value: method } = Object.getOwnPropertyDescriptor(Constructor.prototype, member);
  try {
    (get ?? method).call(value);
    return true;
  } catch {
    return false;
  }
};

/** @type {(...tests: Test[]) => Test} */
const either =
  (...tests) =>
  (value) =>
    tests.some((test) => test(value));

/** @type {(pattern: RegExp) => Test} */
const functionKind = (pattern) => (value) =>
  typeof value === "function" && pattern.test(value[Symbol.toStringTag]);

/** @type {Record<string, Test>} */
const types = {
  isArgumentsObject: tagged("Arguments"),
  isArrayBuffer: branded(ArrayBuffer, "byteLength"),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: functionKind(/^Async/),
  isBigIntObject: branded(BigInt, "valueOf"),
  isBooleanObject: branded(Boolean, "valueOf"),
  isDataView: branded(DataView, "buffer"),
  isDate: branded(Date, "getTime"),
  isGeneratorFunction: functionKind(/Generator/),
  isGeneratorObject: either(tagged("Generator"), tagged("AsyncGenerator")),
  isMap: branded(Map, "size"),
  isMapIterator: tagged("Map Iterator"),
  isModuleNamespaceObject: tagged("Module"),
  isNativeError: require("../host").engine.isError,
  isNumberObject: branded(Number, "valueOf"),
  isPromise: (value) => value instanceof require("../host").engine.Promise,
  isProxy: (value) => require("../host").isProxy(value) && value !== require("../host").environment,
  isRegExp: branded(RegExp, "source"),
  isSet: branded(Set, "size"),
  isSetIterator: tagged("Set Iterator"),
  isSharedArrayBuffer: tagged("SharedArrayBuffer"),
  isStringObject: branded(String, "valueOf"),
  isSymbolObject: branded(Symbol, "valueOf"),
  isTypedArray: (value) => typedArrayName.call(value) !== undefined,
  isWeakMap: branded(WeakMap, "has"),
  isWeakSet: branded(WeakSet, "has"),
};

types.isAnyArrayBuffer = either(types.isArrayBuffer, types.isSharedArrayBuffer);
types.isBoxedPrimitive = either(
  types.isNumberObject,
  types.isStringObject,
  types.isBooleanObject,
  types.isBigIntObject,
  types.isSymbolObject,
);
for (const kind of "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64".split(
  " ",
)) {
  types[`is${kind}Array`] = (value) => typedArrayName.call(value) === `${kind}Array`;
}

module.exports = require("../errors/errors").withRefusals(
  types,
  "util.types.",
  "isCryptoKey isExternal isKeyObject",
);
