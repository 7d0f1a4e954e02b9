"use strict";
// The properties of an object that printing and comparing look at.

/** @type {(key: string | symbol) => boolean} */
const isIndex = (key) => typeof key === "string" && /^(0|[1-9]\d*)$/.test(key) && Number(key) < 2 ** 32 - 1;

/** @type {(object: object, key: PropertyKey) => boolean} */
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);

/** @type {(object: object) => (string | symbol)[]} */
const enumerableKeys = (object) => [
  ...Object.keys(object),
  ...Object.getOwnPropertySymbols(object).filter((key) => isEnumerable(object, key)),
];

/**
 * Indices always come first, so only the tail needs a look.
 * @type {(keys: (string | symbol)[]) => (string | symbol)[]}
 */
const withoutIndices = (keys) => keys.slice(keys.findLastIndex(isIndex) + 1);

module.exports = { enumerableKeys, isEnumerable, isIndex, withoutIndices };
