// The methods that depend on a locale. The engine has none, so only plain ASCII comes out as in Node.
"use strict";

const host = require("../host");

/** In the order of the root locale, which English keeps. A capital comes after its letter if all else is equal. */
const COLLATION = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/** @param {string} name */
const differs = (name) => host.differs(`calls \`${name}\``, "evloop knows no locales");

/** @param {string} text */
const isPlain = (text) => /^[\t-\r -~]*$/.test(text);

/** @type {(one: string, other: string, rank: (character: string) => number) => number} */
function compareBy(one, other, rank) {
  for (let at = 0; at < one.length && at < other.length; at++) {
    if (one[at] !== other[at]) return Math.sign(rank(one[at]) - rank(other[at]));
  }
  return Math.sign(one.length - other.length);
}

/** @typedef {(self: any, values: any[], original: Function) => unknown} Method */

/** @type {Method} */
exports.localeCompare = (self, [that, ...options], original) => {
  if (self === undefined || self === null) return original.call(self);
  const [one, other] = [`${self}`, `${that}`];
  if (!isPlain(one + other) || options.some((option) => option !== undefined)) differs("localeCompare");
  const rank = (/** @type {string} */ character) =>
    COLLATION.includes(character) ? COLLATION.indexOf(character) : character.charCodeAt(0) + COLLATION.length;
  return (
    compareBy(one.toLowerCase(), other.toLowerCase(), rank) ||
    compareBy(one, other, (character) => -character.charCodeAt(0))
  );
};

for (const kind of ["String", "DateString", "TimeString", "LowerCase", "UpperCase"]) {
  /** @type {Method} */
  exports[`toLocale${kind}`] = (self, values, original) => {
    if (!kind.endsWith("Case") || values[0] !== undefined) differs(`toLocale${kind}`);
    return (original === Object.prototype.toLocaleString ? BigInt.prototype.toString : original).call(self);
  };
}

for (const name of ["toString", "toTimeString"]) {
  /** @type {Method} */
  exports[name] = (date, _, original) => {
    const text = original.call(date);
    if (text !== "Invalid Date") host.differs("makes text of a date", "Node adds the name of the time zone");
    return text;
  };
}
