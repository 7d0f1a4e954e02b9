"use strict";
// Node's two kinds of deep equality.

const { enumerableKeys, isEnumerable } = require("../inspect/own-keys");
const types = require("../util/types");

/** @typedef {(left: any, right: any) => boolean} Equal */

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(value: any) => Uint8Array} */
const bytesOf = (value) => new Uint8Array(value.buffer ?? value, value.byteOffset, value.byteLength);

/**
 * Pairs off the entries of two maps or two sets, in any order.
 * @type {(left: Map<any, any> | Set<any>, right: Map<any, any> | Set<any>, equal: Equal) => boolean}
 */
function sameEntries(left, right, equal) {
  if (left.size !== right.size) return false;
  const isMap = types.isMap(left);
  const unpaired = new Map(right.entries());
  for (const [key, value] of left.entries()) {
    const pairsWith = (other) => equal(key, other) && (!isMap || equal(value, unpaired.get(other)));
    if (unpaired.has(key) && pairsWith(key)) {
      unpaired.delete(key);
      continue;
    }
    const candidates = [...unpaired.keys()];
    const at = candidates.findIndex(pairsWith);
    if (at < 0) return false;
    unpaired.delete(candidates[at]);
  }
  return true;
}

/** @type {[isKind: (value: unknown) => boolean, same: (left: any, right: any, equal: Equal) => boolean][]} */
const KINDS = [
  [Array.isArray, (left, right) => left.length === right.length],
  [types.isDate, (left, right) => Object.is(left.getTime(), right.getTime())],
  [types.isRegExp, (left, right) => String(left) === String(right) && left.lastIndex === right.lastIndex],
  [
    (value) => value instanceof Error,
    (left, right, equal) =>
      ["name", "message", "cause", "errors"].every((key) => equal(left[key], right[key])),
  ],
  [types.isMap, sameEntries],
  [types.isSet, sameEntries],
  [types.isBoxedPrimitive, (left, right) => Object.is(left.valueOf(), right.valueOf())],
  [
    (value) => types.isAnyArrayBuffer(value) || types.isDataView(value),
    (left, right, equal) => equal(bytesOf(left), bytesOf(right)),
  ],
  [(value) => types.isWeakMap(value) || types.isWeakSet(value) || types.isPromise(value), () => false],
];

/** @type {(first: unknown, second: unknown, strict: boolean) => boolean} */
function isDeepEqual(first, second, strict) {
  const keysOf = strict ? enumerableKeys : Object.keys;
  const tagOf = (value) => Object.prototype.toString.call(value);
  // A pair that is already being compared further up counts as equal, which ends cycles.
  const inProgress = new Map();

  /** @type {Equal} */
  function equal(left, right) {
    if (Object.is(left, right)) return true;
    // eslint-disable-next-line eqeqeq
    if (!isObject(left) && !isObject(right)) return !strict && left == right;
    if (!isObject(left) || !isObject(right)) return false;
    if (strict && Object.getPrototypeOf(left) !== Object.getPrototypeOf(right)) return false;
    const keys = keysOf(left);
    if (tagOf(left) !== tagOf(right) || keys.length !== keysOf(right).length) return false;

    const partners = inProgress.get(left) ?? new Set();
    if (partners.has(right)) return true;
    inProgress.set(left, partners.add(right));
    const kind = KINDS.find(([isKind]) => isKind(left));
    const result =
      (!kind || (kind[0](right) && kind[1](left, right, equal))) &&
      keys.every((key) => isEnumerable(right, key) && equal(left[key], right[key]));
    partners.delete(right);
    return result;
  }
  return equal(first, second);
}

module.exports = { isDeepEqual };
