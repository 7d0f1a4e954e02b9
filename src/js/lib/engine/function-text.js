// The text of a function, without what evloop adds to it.
"use strict";

const host = require("../host");
const stack = require("../errors/stack");

/** As `js/syntax/edits.rs` marks it. The text of an arrow function can end before the last mark. */
const ADDED = /\v\/\*\$evloop\$\*\/.*?(\/\*\*\/|$)/g;

/** @type {(value: any, values: unknown[], original: Function) => string} */
exports.toString = (value, _, original) => {
  const text = original.call(value);
  if (value.fileName === "evloop:engine/built-ins") return `function ${value.name}() { [native code] }`;
  if (stack.isOwnFunction(value))
    host.differs("reads the text of one of Node's functions", "evloop's has another");
  if (value.fileName === undefined) return text.replace("{\n    [native code]\n}", "{ [native code] }");
  return text.includes("$evloop$") ? text.replace(ADDED, "") : text;
};
