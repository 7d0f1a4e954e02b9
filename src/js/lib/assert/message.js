"use strict";
// What a failed comparison says.

const { inspect } = require("../inspect/inspect");

const HEADINGS = {
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
};
// Aligning lines takes quadratic time, so larger differences are shown as one block each.
const MAX_ALIGNED_PAIRS = 250_000;

/** @type {(value: unknown) => string} */
const show = (value) =>
  inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: null,
    sorted: true,
    getters: true,
  });

/** @type {(actual: string[], expected: string[]) => string} */
function lineDiff(actual, expected) {
  if (actual.length * expected.length > MAX_ALIGNED_PAIRS) {
    return [...actual.map((line) => `+ ${line}`), ...expected.map((line) => `- ${line}`)].join("\n");
  }
  const same = (a, e) =>
    actual[a] === expected[e] || `${actual[a]},` === expected[e] || actual[a] === `${expected[e]},`;
  // shared[a][e] is how many lines the two have in common from there on.
  const shared = Array.from({ length: actual.length + 1 }, () => new Uint32Array(expected.length + 1));
  for (let a = actual.length - 1; a >= 0; a--) {
    for (let e = expected.length - 1; e >= 0; e--) {
      shared[a][e] = same(a, e) ? shared[a + 1][e + 1] + 1 : Math.max(shared[a + 1][e], shared[a][e + 1]);
    }
  }
  const lines = [];
  for (let a = 0, e = 0; a < actual.length || e < expected.length;) {
    const hasBoth = a < actual.length && e < expected.length;
    if (hasBoth && same(a, e)) {
      lines.push(`  ${actual[a].endsWith(",") ? actual[a] : expected[e]}`);
      a++;
      e++;
    } else if (hasBoth ? shared[a + 1][e] >= shared[a][e + 1] : a < actual.length)
      lines.push(`+ ${actual[a++]}`);
    else lines.push(`- ${expected[e++]}`);
  }
  return lines.join("\n");
}

/** @type {(operator: string, actual: unknown, expected: unknown, custom?: string) => string} */
function difference(operator, actual, expected, custom) {
  const [left, right] = [show(actual), show(expected)];
  const areObjects = Object(actual) === actual && Object(expected) === expected;
  if (areObjects && left === right) {
    return `${custom ?? "Values have same structure but are not reference-equal:"}\n\n${left}\n`;
  }
  const byReference = areObjects && operator === "strictEqual";
  const heading =
    custom ?? (byReference ? 'Expected "actual" to be reference-equal to "expected":' : HEADINGS[operator]);
  const areStrings = [actual, expected].map((value) => typeof value === "string");
  const length = left.length + right.length - 2 * areStrings.filter(Boolean).length;
  const isOneLine = !(left + right).includes("\n");
  if (isOneLine && !areObjects && length <= 12) return `${heading}\n\n${left} !== ${right}\n`;

  let pointer = "";
  if (isOneLine && areStrings.every(Boolean) && left.length + right.length <= 80) {
    const at = left.split("").findIndex((character, index) => character !== right[index]);
    if (at >= 3) pointer = `${" ".repeat(at + 2)}^\n`;
  }
  return `${heading}\n+ actual - expected\n\n${lineDiff(left.split("\n"), right.split("\n"))}\n${pointer}`;
}

/** @type {(operator: string, actual: unknown, expected: unknown, custom?: string) => string} */
function comparisonMessage(operator, actual, expected, custom) {
  const showsDifference = operator === "strictEqual" || operator === "deepStrictEqual";
  if (custom !== undefined && !(showsDifference && require("../host").profile.customMessageShowsDiff))
    return custom;
  if (showsDifference) return difference(operator, actual, expected, custom);
  const [left, right] = [show(actual), show(expected)];
  switch (operator) {
    case "notStrictEqual":
    case "notDeepStrictEqual": {
      const byReference = operator === "notStrictEqual" && Object(actual) === actual;
      const heading = byReference
        ? 'Expected "actual" not to be reference-equal to "expected":'
        : HEADINGS[operator];
      if (left.includes("\n")) return `${heading}\n\n${left}\n`;
      return heading + (left.length > 5 ? "\n\n" : " ") + left;
    }
    case "deepEqual":
      return `Expected values to be loosely deep-equal:\n\n${left}\n\nshould loosely deep-equal\n\n${right}`;
    case "notDeepEqual":
      if (left === right) return `Expected "actual" not to be loosely deep-equal to:\n\n${left}`;
      return `Expected values not to be loosely deep-equal:\n\n${left}\n\nshould not loosely deep-equal\n\n${right}`;
    default:
      return `${left} ${operator} ${right}`;
  }
}

module.exports = { comparisonMessage };
