// Turns whatever a test has thrown into words and a line.
"use strict";

const { existsSync } = require("fs");
const { resolve } = require("path");
const { inspect, stripVTControlCharacters } = require("util");
const { isUsersFile, pathOf } = require("./frames.js");

const MOST_CHARACTERS = 4000;
const FRAME = /^\s+at (?:async )?(?:.*? \()?((?!node:).*?):(\d+):\d+\)?$/;

/** The stack is text by now, to which the runner has applied its source maps. @param {string} stack */
function placeIn(stack) {
  const frames = stack
    .split("\n")
    .map((line) => FRAME.exec(line))
    .filter(Boolean);
  // Mocha and tap cut the current folder off each path.
  const places = frames.map(([, name, line]) => ({ file: resolve(pathOf(name)), line: Number(line) }));
  return places.find(({ file }) => isUsersFile(file) && existsSync(file)) ?? null;
}

/** @param {any} error */
function describeError(error) {
  try {
    const hasMessage = typeof error?.message === "string";
    const words = hasMessage ? [error.name, error.message].filter(Boolean).join(": ") : error;
    const text = typeof words === "string" ? words : inspect(words);
    const stack = stripVTControlCharacters(`${error?.stack ?? ""}`);
    return { text: stripVTControlCharacters(text).slice(0, MOST_CHARACTERS), place: placeIn(stack) };
  } catch {
    return { text: "an error that throws when it is read", place: null };
  }
}

module.exports = { describeError };
