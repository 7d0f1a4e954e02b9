// Making and removing folders. A call is a generator of the requests that Node makes for it, one after another.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");

/** @typedef {import("../loop/series").Series} Series */

const FOLDER = 0o040000;

/** @type {(info: number[]) => boolean} */
const isFolder = ([, mode]) => (mode & 0o170000) === FOLDER;

/** Gives the request's error in place of throwing it. @type {(request: object) => Generator<object, any, any>} */
function* attempt(request) {
  try {
    yield request;
    return undefined;
  } catch (error) {
    return error;
  }
}

/** Node names the path that it was given, whichever failed. @type {(error: any, path: string) => Error} */
const blaming = (error, path) =>
  Object.assign(error, { message: error.message.replace(/'.*'$/s, () => `'${path}'`), path });

/** It climbs until a folder can be made, and comes down again. @type {(path: string, mode: number) => Series} */
function* makeAll(path, mode) {
  let first;
  const waiting = [path];
  while (waiting.length > 0) {
    const next = waiting.pop();
    const error = yield* attempt({ call: "mkdir", path: next, mode });
    const parent = next.slice(0, Math.max(next.lastIndexOf("/"), 0));
    if (!error) first ??= next;
    else if (error.code === "ENOENT" && parent) waiting.push(next, parent);
    else if (error.code !== "EEXIST" || !isFolder(yield { call: "stat", path: next }))
      throw blaming(error, path);
  }
  return first;
}

/** @type {(path: string, options: any) => Series} */
exports.mkdir = (path, options) => {
  const { recursive = false, mode: given = 0o777 } =
    typeof options === "object" ? (options ?? {}) : { mode: options };
  errors.needType(recursive, "options.recursive", "boolean");
  const mode = errors.needInteger(
    typeof given === "string" ? Number.parseInt(given, 8) : given,
    "mode",
    0,
    2 ** 32 - 1,
  );
  return recursive ? makeAll(path, mode) : only({ call: "mkdir", path, mode });
};

/** @type {(request: object) => Series} */
function* only(request) {
  yield request;
}

let namesMade = 0;

/** @type {(prefix: string) => Series} */
exports.mkdtemp = function* (prefix) {
  host.differs("makes a folder with a random name", "only one name was tried");
  for (;;) {
    const path = prefix + host.randomName(++namesMade);
    const error = yield* attempt({ call: "mkdir", path, mode: 0o700, temporary: true });
    if (!error) return path;
    if (error.code !== "EEXIST") throw blaming(error, `${prefix}XXXXXX`);
  }
};

/** A folder's entries are removed side by side. What has gone meanwhile is no error. @type {(path: string) => Series} */
function* removeAll(path) {
  try {
    if (!isFolder(yield { call: "lstat", path })) return void (yield { call: "unlink", path });
    const error = yield* attempt({ call: "rmdir", path });
    if (!error) return;
    if (error.code !== "ENOTEMPTY") throw error;
    const names = yield { call: "readdir", path };
    yield names.map((/** @type {string} */ name) => removeAll(`${path}/${name}`));
    yield { call: "rmdir", path };
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
  }
}

/** @param {string} path */
function folderError(path) {
  const info = { code: "EISDIR", message: "is a directory", path, syscall: "rm", errno: 21 };
  const error = errors.coded(
    Error,
    "ERR_FS_EISDIR",
    `Path is a directory: rm returned EISDIR (is a directory) ${path}`,
  );
  return Object.assign(error, { name: "SystemError", info, errno: info.errno, syscall: info.syscall, path });
}

/** @type {(path: string, options: any) => Series} */
exports.rm = (path, options = {}) => {
  errors.needObject(options, "options");
  const { recursive = false, force = false } = options;
  errors.needType(recursive, "options.recursive", "boolean");
  errors.needType(force, "options.force", "boolean");
  return (function* () {
    try {
      if (isFolder(yield { call: "lstat", path }) && !recursive) throw folderError(path);
    } catch (error) {
      if (!force || error.code !== "ENOENT") throw error;
    }
    yield* removeAll(path);
  })();
};

/** @type {(path: string, options: any) => Series} */
exports.rmdir = (path, options = {}) => {
  errors.needObject(options, "options");
  if (host.profile.rmdirRefusesRecursive && options.recursive !== undefined) {
    const message = `The property 'options.recursive' is no longer supported. Received ${options.recursive}`;
    throw errors.coded(TypeError, "ERR_INVALID_ARG_VALUE", message);
  }
  if (!options.recursive) return only({ call: "rmdir", path });
  return (function* () {
    yield* isFolder(yield { call: "lstat", path }) ? removeAll(path) : only({ call: "rmdir", path });
  })();
};
