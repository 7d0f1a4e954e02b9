"use strict";
// Where util.inspect breaks lines.

/** @typedef {import("./inspect").Context} Context */
/** @typedef {import("./inspect").Shape} Shape */

/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {(numbers: number[]) => number} */
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);

/**
 * Sets many short items in columns, so that the block comes out roughly square.
 * @type {(context: Context, entries: string[], list: ArrayLike<unknown>) => string[]}
 */
function inColumns(context, entries, list) {
  const { textWidth } = require("./text-width");
  const isCut = entries.length > (context.maxArrayLength ?? Infinity);
  const cells = isCut ? entries.slice(0, -1) : entries;
  const widths = cells.map(textWidth);
  const total = sum(widths) + 2 * cells.length;
  const widest = largest(widths) + 2;
  if (widest * 3 + context.indent >= context.breakLength) return entries;
  if (widest > 8 && total / widest <= 5) return entries;

  const typicalWidth = Math.max(widest - 3 - Math.sqrt(widest - total / entries.length), 1);
  const count = Math.min(
    Math.round(Math.sqrt(2.5 * typicalWidth * cells.length) / typicalWidth),
    Math.floor((context.breakLength - context.indent) / widest),
    Number(context.compact) * 4,
    15,
  );
  if (count <= 1) return entries;

  const columns = new Array(count).fill(0);
  widths.forEach((width, at) => (columns[at % count] = Math.max(columns[at % count], width)));
  const alignRight = entries.every((_, at) => typeof list[at] === "number" || typeof list[at] === "bigint");
  const rows = [];
  for (let start = 0; start < cells.length; start += count) {
    const row = cells.slice(start, start + count).map((cell, column, { length }) => {
      const padding = " ".repeat(columns[column] - widths[start + column]);
      if (column === length - 1) return alignRight ? padding + cell : cell;
      return alignRight ? `${padding}${cell}, ` : `${cell}, ${padding}`;
    });
    rows.push(row.join(""));
  }
  return isCut ? [...rows, entries.at(-1)] : rows;
}

/**
 * @param {Context} context
 * @param {Shape} shape
 * @param {string[]} entries
 * @param {number} nesting How many levels deep the last object among the entries goes.
 * @returns {string}
 */
function layOut(context, { label = "", open = "{", list }, entries, nesting) {
  const close = list ? "]" : "}";
  const head = label ? `${label} ${open}` : open;
  const newline = `\n${" ".repeat(context.indent)}`;
  const length = sum(entries.map((entry) => entry.length + 1));
  const fits = (extra) => length + extra <= context.breakLength && !label.includes("\n");
  const onOneLine = () => `${head} ${entries.join(", ")} ${close}`;

  if (context.compact === true) {
    if (fits(0)) return onOneLine();
    return `${head}${head.length === 1 ? " " : `${newline}  `}${entries.join(`,${newline}  `)} ${close}`;
  }
  const rows =
    Number(context.compact) >= 1 && list && entries.length > 6 ? inColumns(context, entries, list) : entries;
  if (
    rows.length === entries.length &&
    nesting < Number(context.compact) &&
    fits(entries.length + context.indent + open.length + label.length + 10) &&
    !entries.some((entry) => entry.includes("\n"))
  ) {
    return onOneLine();
  }
  return `${head}${newline}  ${rows.join(`,${newline}  `)}${newline}${close}`;
}

module.exports = { layOut };
