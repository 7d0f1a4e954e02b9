"use strict";
// How util.inspect writes primitives and property names.

const { profile } = require("../host");

/** @typedef {import("./inspect").Context} Context */

const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\" };

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(text: string) => string} */
function escape(text) {
  // eslint-disable-next-line no-control-regex
  return text.replace(/[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]/gu, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`);
  });
}

/**
 * Picks the quotation mark that needs no escape, if there is one.
 * @type {(text: string) => string}
 */
function quote(text) {
  const body = escape(text);
  if (!text.includes("'")) return `'${body}'`;
  if (!text.includes('"')) return `"${body}"`;
  if (!text.includes("`") && !text.includes("${")) return `\`${body}\``;
  return `'${body.replaceAll("'", "\\'")}'`;
}

/** @type {(context: Context, whole: string) => string} */
function showString(context, whole) {
  const text = whole.slice(0, context.maxStringLength ?? Infinity);
  const rest =
    text.length < whole.length ? `... ${counted(whole.length - text.length, "more character")}` : "";
  const fits = text.length <= 16 || text.length <= context.breakLength - context.indent - 4;
  const lines = fits || context.compact === true ? [text] : text.match(/[^\n]*\n|[^\n]+/g);
  return lines.map(quote).join(` +\n${" ".repeat(context.indent + 2)}`) + rest;
}

/** @type {(context: Context, value: unknown) => string} */
function showPrimitive(context, value) {
  if (typeof value === "string") return showString(context, value);
  if (Object.is(value, -0)) return "-0";
  const text = typeof value === "bigint" ? `${value}n` : String(value);
  if (!context.numericSeparator || !/^-?[\d.]+n?$/.test(text)) return text;
  const [whole, fraction] = text.split(".");
  const grouped = whole.replace(/\d(?=(\d{3})+n?$)/g, "$&_");
  return fraction ? `${grouped}.${fraction.replace(/\d{3}(?=\d)/g, "$&_")}` : grouped;
}

/** @type {(key: string | symbol, enumerable: boolean) => string} */
function showKey(key, enumerable) {
  if (!enumerable || (typeof key === "symbol" && !profile.showsSymbolKeysBare))
    return `[${escape(String(key))}]`;
  if (typeof key === "symbol") return escape(String(key));
  if (key === "__proto__") return "['__proto__']";
  return /^[A-Za-z_]\w*$/.test(key) ? key : quote(key);
}

module.exports = { counted, showKey, showPrimitive };
