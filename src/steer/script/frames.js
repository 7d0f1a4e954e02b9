// Reads the stack: whose code has made a call, and where.
"use strict";

const { existsSync } = require("fs");
const { basename, dirname, relative } = require("path");
const { fileURLToPath } = require("url");
const { settings } = require("./notes.js");

const RUNNERS =
  /\/node_modules\/(mocha|ava|jest|jest-(circus|jasmine2|runner|runtime|worker|util)|@jest\/\w+|vitest|@vitest\/\w+|vite|vite-node|tinypool|libtap|@tapjs\/[\w-]+)\/|^node:internal\/(test_runner|main\/test_runner)/;

/** Under these, every timer goes through a wrapper, also the runner's own. */
const WINDOWS = /\/node_modules\/(jsdom|happy-dom)\/.*Window\.c?js$/;

/** A trace must not rename a call site, so its wrappers do not count among the frames that are asked for. */
const ROOM_FOR_TRACING = settings.tracing ? 12 : 0;
const TRACING = `${__dirname}/tracing/`;

const { Error } = globalThis;
const { captureStackTrace } = Error;
/** @type {(error: Error, frames: NodeJS.CallSite[]) => NodeJS.CallSite[]} */
const keepFrames = (_, frames) => frames;

/** @param {string} name */
const pathOf = (name) => (name.startsWith("file:") ? fileURLToPath(name) : name);

/** @param {string} name */
const isUsersFile = (name) =>
  /^(\/|file:|\[eval\]$|\[stdin\]$|\[worker eval\]$)/.test(name) &&
  !name.includes("/node_modules/") &&
  !name.startsWith(__dirname);

/** @param {string} name */
const isRunnersFile = (name) => RUNNERS.test(name);

/**
 * At most `count`, from the innermost out to which `callee` has been called. A built-in function has no file.
 * @type {(count: number, callee: Function) => { frame: NodeJS.CallSite, file: string }[]}
 */
function captureFrames(count, callee) {
  const [prepare, limit] = [
    Object.getOwnPropertyDescriptor(Error, "prepareStackTrace"),
    Error.stackTraceLimit,
  ];
  const holder = { stack: undefined };
  Reflect.defineProperty(Error, "prepareStackTrace", {
    value: keepFrames,
    configurable: true,
    writable: true,
  });
  Reflect.set(Error, "stackTraceLimit", count);
  captureStackTrace(holder, callee);
  const { stack } = holder;
  Reflect.set(Error, "stackTraceLimit", limit);
  if (prepare) Reflect.defineProperty(Error, "prepareStackTrace", prepare);
  else Reflect.deleteProperty(Error, "prepareStackTrace");
  return Array.isArray(stack) ? stack.map((frame) => ({ frame, file: frame.getFileName() ?? "" })) : [];
}

/** Without the script's own and a window's. Each takes some microseconds. @param {number} count */
function framesNow(count) {
  return captureFrames(count + ROOM_FOR_TRACING, framesNow)
    .filter(({ file }) => !file.startsWith(TRACING))
    .slice(0, count)
    .filter(({ file }) => file && !file.startsWith(__dirname) && !WINDOWS.test(file));
}

/** @type {Map<string, string>} */
const pathsInPackages = new Map();

/** A name for a file that is the same in every checkout, and from every folder. @param {string} file */
function pathInPackage(file) {
  if (!pathsInPackages.has(file)) {
    let folder = dirname(file);
    while (folder !== dirname(folder) && !existsSync(`${folder}/package.json`)) folder = dirname(folder);
    pathsInPackages.set(file, folder === dirname(folder) ? basename(file) : relative(folder, file));
  }
  return pathsInPackages.get(file);
}

module.exports = { captureFrames, framesNow, isRunnersFile, isUsersFile, pathInPackage, pathOf };
