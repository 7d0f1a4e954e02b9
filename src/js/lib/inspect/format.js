"use strict";
// util.format: the % directives of console.log.

const { textOfFunction } = require("../host");

/** @type {(value: unknown, options?: object) => string} */
function show(value, options) {
  const isPlain = typeof value === "number" && value !== 0 && !options?.numericSeparator;
  return isPlain ? String(value) : require("./inspect").inspect(value, options);
}

/**
 * Whether the program, rather than the language, says how the object becomes a string.
 * @type {(value: object) => boolean}
 */
function hasOwnConversion(value) {
  for (let object = value; object !== null; object = Object.getPrototypeOf(object)) {
    const key = [Symbol.toPrimitive, "toString"].find((name) => Object.hasOwn(object, name));
    if (key === undefined || typeof object[key] !== "function") continue;
    return !textOfFunction(object[key]).includes("[native code]");
  }
  return false;
}

/** @type {(convert: (value: any) => number | bigint) => (value: unknown, options: object) => string} */
const numeric = (convert) => (value, options) =>
  show(typeof value === "symbol" ? NaN : convert(value), options);

/** @type {Record<string, (value: any, options: object) => string>} */
const DIRECTIVES = {
  s(value, options) {
    if (typeof value === "number" || typeof value === "bigint") return show(value, options);
    if (typeof value !== "object" || value === null || hasOwnConversion(value)) return String(value);
    return show(value, { ...options, depth: 0, compact: 3 });
  },
  d: numeric((value) => (typeof value === "bigint" ? value : Number(value))),
  i: numeric((value) => (typeof value === "bigint" ? value : parseInt(value))),
  f: numeric(parseFloat),
  j(value) {
    try {
      return String(JSON.stringify(value));
    } catch (error) {
      if (error instanceof TypeError && /circular/i.test(error.message)) return "[Circular]";
      throw error;
    }
  },
  o: (value, options) => show(value, { ...options, showHidden: true, depth: 4 }),
  O: show,
  c: () => "",
};

/** @type {(options: object | undefined, ...values: unknown[]) => string} */
function formatWithOptions(options, ...values) {
  let used = 1;
  if (values.length > 1 && typeof values[0] === "string") {
    values[0] = values[0].replace(/%([sdifjoOc%])/g, (directive, letter) => {
      if (letter === "%") return "%";
      return used < values.length ? DIRECTIVES[letter](values[used++], options) : directive;
    });
  }
  values.splice(1, used - 1);
  return values.map((value) => (typeof value === "string" ? value : show(value, options))).join(" ");
}

/** @type {(...values: unknown[]) => string} */
const format = (...values) => formatWithOptions(undefined, ...values);

module.exports = { format, formatWithOptions };
