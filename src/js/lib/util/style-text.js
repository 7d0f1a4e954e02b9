// `util.styleText`. The standard streams are never terminals here, so text is styled only if that is forced.
"use strict";

const errors = require("../errors/errors");
const process = require("../process/process");

/** The codes that start and end each style. @type {Record<string, number[]>} */
const STYLES = {
  __proto__: null,
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  framed: [51, 54],
  overlined: [53, 55],
  gray: [90, 39],
  grey: [90, 39],
  bgGray: [100, 49],
  bgGrey: [100, 49],
};
"black red green yellow blue magenta cyan white".split(" ").forEach((name, index) => {
  const background = `bg${name[0].toUpperCase()}${name.slice(1)}`;
  Object.assign(STYLES, { [name]: [30 + index, 39], [background]: [40 + index, 49] });
  Object.assign(STYLES, { [`${name}Bright`]: [90 + index, 39], [`${background}Bright`]: [100 + index, 49] });
});

/** @type {(format: string | string[], text: string, options?: { validateStream?: boolean }) => string} */
exports.styleText = (format, text, { validateStream = true } = {}) => {
  errors.needType(text, "text", "string");
  const names = [].concat(format).filter((name) => name !== "none");
  const unknown = names.find((name) => !(name in STYLES));
  if (unknown !== undefined) require("../host").refuseWords(`the style \`${unknown}\` of \`util.styleText\``);
  if (validateStream && !/^(|[123]|true)$/.test(process.env.FORCE_COLOR ?? "no")) return text;
  if (text.includes("\x1b"))
    require("../host").differs("nests `util.styleText`", "Node may restore the outer style");
  return names.reduceRight((inner, name) => `\x1b[${STYLES[name][0]}m${inner}\x1b[${STYLES[name][1]}m`, text);
};
