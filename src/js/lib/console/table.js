"use strict";
// console.table.

const { profile } = require("../host");
const { inspect } = require("../inspect/inspect");
const { textWidth } = require("../inspect/text-width");
const types = require("../util/types");

/** @typedef {any[]} Column A heading and its cells. */

/** @type {(value: unknown) => string} */
function cell(value) {
  const isLarge =
    typeof value === "object" && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

/** @type {(data: object, wanted?: string[]) => Column[]} */
function columnsOf(data, wanted) {
  const isPairs = types.isMap(data);
  if (isPairs || types.isSet(data) || types.isMapIterator(data) || types.isSetIterator(data)) {
    const items = [...data];
    const index = ["(iteration index)", items.map((_, at) => String(at))];
    if (!isPairs) return [index, ["Values", items.map(cell)]];
    return [
      index,
      ["Key", items.map(([key]) => cell(key))],
      ["Values", items.map(([, value]) => cell(value))],
    ];
  }
  const named = Object.create(null);
  const primitives = [];
  Object.values(data).forEach((row, at) => {
    const isPrimitive = Object(row) !== row;
    if (isPrimitive && !wanted) primitives[at] = cell(row);
    for (const key of wanted ?? (isPrimitive ? [] : Object.keys(row))) {
      (named[key] ??= [])[at] = !isPrimitive && Object.hasOwn(row, key) ? cell(row[key]) : "";
    }
  });
  const columns = [["(index)", Object.keys(data)], ...Object.entries(named)];
  return primitives.length > 0 ? [...columns, ["Values", primitives]] : columns;
}

/** @type {(data: object, wanted?: string[]) => string} */
function formatTable(data, wanted) {
  if (wanted !== undefined && !Array.isArray(wanted)) {
    throw require("../errors/errors").invalidType("properties", "an instance of Array", wanted);
  }
  const columns = columnsOf(data, wanted);
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((widest, text) => Math.max(widest, textWidth(text)), textWidth(heading)),
  );
  const pad = (text, column) => {
    const spare = widths[column] - textWidth(text);
    const before = !profile.tableAlignsLeft ? spare >> 1 : 0;
    return " ".repeat(before) + text + " ".repeat(spare - before);
  };
  const row = (texts) => `│ ${texts.map(pad).join(" │ ")} │`;
  const rule = (left, middle, right) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  return [
    rule("┌", "┬", "┐"),
    row(columns.map(([heading]) => heading)),
    rule("├", "┼", "┤"),
    ...columns[0][1].map((_, at) => row(columns.map(([, cells]) => cells[at] ?? ""))),
    rule("└", "┴", "┘"),
  ].join("\n");
}

module.exports = { formatTable };
