// Notices the arithmetic whose last digit the language leaves to each engine. Exact results are the same in all.
"use strict";

const host = require("../host");

const BUT = "its last digit may differ in Node";

/** @type {(result: number, exponent: unknown) => boolean} */
function isExactPower(result, exponent) {
  if (!Number.isFinite(result)) return true;
  if (exponent === 0.5) return Number.isSafeInteger(result) && result < 2 ** 16;
  if (typeof exponent !== "number" || !Number.isInteger(exponent)) return result === 0 || result === 1;
  // Rounding would have filled the digits that a single-precision number lacks.
  if (Math.fround(result) === result) return true;
  if (!Number.isInteger(result) || exponent <= 0) return exponent === 1;
  const size = Math.abs(result);
  return BigInt(Math.round(size ** (1 / exponent))) ** BigInt(exponent) === BigInt(size);
}

/** @type {unknown} */
let latestExponent;

/** The right side of `**`. @type {<T>(value: T) => T} */
exports.exponent = (value) => (latestExponent = value);

/** The result of `**`. @type {<T>(result: T) => T} */
exports.power = (result) => {
  if (typeof result === "number" && !isExactPower(result, latestExponent))
    host.differs("computes an inexact power", BUT);
  return result;
};

/** @type {(self: unknown, values: number[], original: Function) => number} */
exports.pow = (_, [base, exponent], original) => {
  const result = original(base, exponent);
  exports.exponent(exponent);
  return exports.power(result);
};

/** @type {(value: unknown, bound: number) => boolean} */
const isWholeOrEndless = (value, bound) =>
  typeof value === "number" &&
  (!Number.isFinite(value) || (Number.isInteger(value) && Math.abs(value) < bound));

for (const name of require("./built-ins").APPROXIMATED) {
  /** @type {(self: unknown, values: unknown[], original: Function) => number} */
  exports[name] ??= (_, values, original) => {
    const result = original(...values);
    // V8 scales the arguments of `hypot`, so not even a whole result is safe.
    const isExact =
      name !== "hypot" && isWholeOrEndless(values[0], 2 ** 32) && isWholeOrEndless(result, 2 ** 16);
    if (!isExact) host.differs(`calls \`Math.${name}\` with an inexact result`, BUT);
    return result;
  };
}

/** @type {(self: number, values: any[], original: Function) => string} */
exports.toString = (self, [radix], original) => {
  const text = original.call(self, radix);
  const isExact = [undefined, 2, 4, 8, 10, 16, 32].includes(radix) || isWholeOrEndless(+self, 2 ** 53);
  if (!isExact) host.differs("writes a fraction or a huge number in another radix", BUT);
  return text;
};
