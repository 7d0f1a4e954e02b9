// What a function that is given as a callback is called.
"use strict";

const stack = require("../errors/stack");
const tasks = require("../loop/tasks");

/** The objects whose methods a program gives as callbacks. */
const OWNERS = { console: "../console/console", process: "../process/process" };

const isInLibrary = stack.isOwnFunction;

/** As in "console.log". @param {Function} callback */
function publicName(callback) {
  for (const [owner, file] of Object.entries(OWNERS)) {
    const members = require(file);
    const isIt = (/** @type {string} */ key) =>
      Object.getOwnPropertyDescriptor(members, key)?.value === callback;
    const key = isIt(callback.name) ? callback.name : Object.keys(members).find(isIt);
    if (key) return `${owner}.${key}`;
  }
  return undefined;
}

const original = tasks.originalOf;

/** @param {unknown} callback */
exports.siteOf = (callback) => stack.siteOfFunction(original(callback));

/** False for a function that Node uses for its own ends. @param {Function} callback */
exports.isOfProgram = (callback) =>
  !isInLibrary(original(callback)) || publicName(original(callback)) !== undefined;

/** Adds the function's name, if it has one. @type {(words: string, callback: unknown) => string} */
exports.withName = (words, callback) => {
  const given = original(callback);
  if (typeof given !== "function") return words;
  const name = isInLibrary(given) ? publicName(given) : String(given.name).replace(/^(bound )+/, "");
  return name ? `${words} \`${name}\`` : words;
};
