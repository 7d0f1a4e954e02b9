// The twins of `assert` and `assertEqual`. The rules of `helpers.js` apply.
/* global entriesToVisit, getIndex, has, kindOf, show, showInside */
"use strict";

function assert(condition, message = undefined) {
  if (!condition) throw assertionError(message === undefined ? "the assertion is false" : show(message));
}

function assertEqual(actual, expected, message = undefined) {
  const difference = differenceOf(actual, expected);
  if (!difference) return;
  const heading = message === undefined ? "" : show(message) + ": ";
  const detail = difference.path && " (at " + difference.path + ", " + contrastOf(difference) + ")";
  throw assertionError(heading + contrastOf({ actual, expected }) + detail);
}

function assertionError(message) {
  return Object.assign(new Error(message), { name: "AssertionError" });
}

function contrastOf({ actual, expected }) {
  return "expected " + excerptOf(expected) + ", but got " + excerptOf(actual);
}

function excerptOf(value) {
  const isChunk = value instanceof Uint8Array;
  const characters = Array.from(isChunk ? "the bytes " + show(Array.from(value)) : showInside([], value));
  return characters.slice(0, 160).join("") + (characters.length > 160 ? "..." : "");
}

// Goes level by level, so the difference that it gives is among the least deep.
function differenceOf(actual, expected) {
  const [pairs, seen] = [[{ actual, expected, path: "" }], new Map()];
  for (const pair of pairs) {
    const [one, other, kind] = [pair.actual, pair.expected, kindOf(pair.actual)];
    if (one === other || Object.is(one, other) || (seen.has(one) && seen.get(one).has(other))) continue;
    if (kind !== kindOf(other)) return pair;
    if (kind === "a chunk" && one.equals(other)) continue;
    if (!["a list", "a record", "a map", "an error"].includes(kind)) return pair;
    const entries = entriesToVisit(one);
    if (entries.length !== entriesToVisit(other).length) return pair;
    if (kind !== "a list" && !entries.every(([key]) => has(other, key))) return pair;
    seen.set(one, (seen.get(one) || new Map()).set(other, true));
    for (const [key, value] of entries) {
      pairs.push({ actual: value, expected: getIndex(other, key), path: pair.path + "[" + excerptOf(key) + "]" });
    }
  }
  return undefined;
}
