// `fs` and `fs/promises`.
"use strict";

const host = require("../host");
const pool = require("../loop/pool");
const errors = require("../errors/errors");
const { optionsOf, pathOf } = require("./arguments");

const UNMODELLED = `chmod chown copyFile cp glob lchown link lstat lutimes open opendir readlink
  mkdtempDisposable realpath statfs symlink truncate utimes`;
const ON_DESCRIPTORS = "close fchmod fchown fdatasync fstat fsync ftruncate futimes read readv write writev";
const KIND = 0o170000;

class Stats {
  /** @param {[number, number, number]} reply */
  constructor([size, mode, mtimeMs]) {
    this.mode = mode;
    this.size = size;
    this.mtimeMs = mtimeMs;
    // A simulated run gives a file that it has written no time, so asking is as good as a reading of the clock.
    if (mtimeMs === 0 && host.isSimulated) {
      /** @type {number | undefined} */
      let time;
      Object.defineProperty(this, "mtimeMs", { get: () => (time ??= host.epoch + host.now()) });
    }
  }

  get mtime() {
    return new host.EngineDate(this.mtimeMs);
  }

  isFile() {
    return (this.mode & KIND) === 0o100000;
  }

  isDirectory() {
    return (this.mode & KIND) === 0o040000;
  }

  isSymbolicLink() {
    return false;
  }

  isBlockDevice() {
    return (this.mode & KIND) === 0o060000;
  }

  isCharacterDevice() {
    return (this.mode & KIND) === 0o020000;
  }

  isFIFO() {
    return (this.mode & KIND) === 0o010000;
  }

  isSocket() {
    return (this.mode & KIND) === 0o140000;
  }
}
errors.withRefusedValues(
  Stats.prototype,
  "stats.",
  "atime atimeMs birthtime birthtimeMs blksize blocks ctime ctimeMs dev gid ino nlink rdev uid",
);

/** For the calls that take a descriptor too. @param {unknown} file */
const fileOf = (file) =>
  typeof file === "number" && file >>> 0 === file
    ? host.refuseWords("a file descriptor in place of a path")
    : pathOf(file);

/** @param {any} mode */
function accessModeOf(mode) {
  errors.needType(mode ?? 0, "mode", "number");
  return errors.needInteger(
    host.profile.accessTruncatesMode ? Math.trunc(mode ?? 0) : (mode ?? 0),
    "mode",
    0,
    7,
  );
}

/** @type {(call: string, usualFlag: string) => import("../loop/pool").Planner} */
const writing = (call, usualFlag) => (path, data, options) => {
  const { encoding, flag } = optionsOf(call, options, ["w", "w+", "a", "a+"]);
  const bytes = pool.toBytes(data, "data", encoding || undefined);
  return {
    request: { call: "write", path: fileOf(path), data: bytes, append: (flag ?? usualFlag).startsWith("a") },
  };
};

/** @type {Record<string, import("../loop/pool").Planner>} */
const PLANS = {
  readFile(path, options) {
    const { encoding } = optionsOf("readFile", options, ["r"]);
    return {
      request: { call: "read", path: fileOf(path) },
      finish: (bytes) => pool.fromBytes(bytes, encoding === "buffer" ? undefined : encoding),
    };
  },
  writeFile: writing("writeFile", "w"),
  appendFile: writing("appendFile", "a"),
  stat(path, options) {
    errors.refuseOptions("fs.stat", options, "bigint");
    return { request: { call: "stat", path: pathOf(path) }, finish: (reply) => new Stats(reply) };
  },
  access: (path, mode) => ({ request: { call: "access", path: pathOf(path), mode: accessModeOf(mode) } }),
  readdir(path, options) {
    const { encoding } = optionsOf("readdir", options);
    const recode = (/** @type {string} */ name) =>
      pool.fromBytes(host.encodeUtf8(name), encoding === "buffer" ? undefined : encoding);
    return {
      request: { call: "readdir", path: pathOf(path) },
      finish: (names) => (encoding ? names.map(recode) : names),
    };
  },
  unlink: (path) => ({ request: { call: "unlink", path: pathOf(path) } }),
  rename: (from, to) => ({
    request: { call: "rename", path: pathOf(from, "oldPath"), dest: pathOf(to, "newPath") },
  }),
};

const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4 };
/** @type {Record<string, any>} */
const fs = { constants, Stats, promises: { constants } };
for (const [name, plan] of Object.entries(PLANS)) {
  fs[name] = pool.withCallback(`fs.${name}`, plan);
  fs[`${name}Sync`] = pool.synchronous(plan);
  fs.promises[name] = pool.withPromise(`fs.promises.${name}`, plan);
}

for (const name of ["mkdir", "mkdtemp", "rm", "rmdir"]) {
  /** @type {import("../loop/series").Planner} */
  const plan = (path, options) =>
    require("./folders")[name](pathOf(path, name === "mkdtemp" ? "prefix" : "path"), options);
  const series = () => require("../loop/series");
  fs[name] = (/** @type {any[]} */ ...values) => series().withCallback(`fs.${name}`, plan, values);
  fs[`${name}Sync`] = (/** @type {any[]} */ ...values) => series().synchronous(plan, values);
  fs.promises[name] = (/** @type {any[]} */ ...values) =>
    series().withPromise(`fs.promises.${name}`, plan, values);
}

for (const name of ["ReadStream", "WriteStream"]) {
  const set = (/** @type {unknown} */ value) => Object.defineProperty(fs, name, { value, writable: true });
  Object.defineProperty(fs, name, {
    get: () => require("./streams")[name],
    set,
    configurable: true,
    enumerable: true,
  });
  // No arrow, since programs call it with `new`.
  fs[`create${name}`] = function (/** @type {unknown[]} */ ...values) {
    return new (require("./streams")[name])(...values);
  };
}

const { accessSync, statSync } = fs;

/** @param {unknown} path */
fs.existsSync = (path) => {
  try {
    accessSync(path);
    return true;
  } catch {
    return false;
  }
};

/** @type {(path: unknown, options?: { throwIfNoEntry?: boolean }) => Stats | undefined} */
fs.statSync = (path, options) => {
  try {
    return statSync(path, options);
  } catch (error) {
    if (options?.throwIfNoEntry === false && ["ENOENT", "ENOTDIR"].includes(error.code)) return undefined;
    throw error;
  }
};

/** @type {(bytes: Uint8Array, offset: any, length: any) => Uint8Array} */
function rangeOf(bytes, offset, length) {
  if (typeof offset === "object" && offset !== null) ({ offset, length } = offset);
  const start = errors.needInteger(offset ?? 0, "offset", 0, bytes.length);
  const left = bytes.length - start;
  return bytes.subarray(
    start,
    start + (typeof length === "number" ? errors.needInteger(length, "length", 0, left) : left),
  );
}

/**
 * People write to these two descriptors in order to log without a stream.
 * After a string come a position and an encoding, and after bytes an offset, a length and a position.
 * @type {(descriptor: number, data: unknown, ...rest: any[]) => number}
 */
fs.writeSync = (descriptor, data, ...rest) => {
  errors.needInteger(descriptor, "fd", 0, 2 ** 31 - 1);
  if (descriptor !== 1 && descriptor !== 2) host.refuseWords("`fs.writeSync` to a file");
  const isText = typeof data === "string";
  const bytes = isText
    ? pool.toBytes(data, "buffer", rest[1] || undefined)
    : rangeOf(pool.toBytes(data, "buffer"), rest[0], rest[1]);
  const position = isText ? rest[0] : (rest[0]?.position ?? rest[2]);
  if (typeof position === "number" && position >= 0)
    host.refuseWords("the option `position` of `fs.writeSync`");
  const hasArrived = descriptor === 1 ? host.printBytes(bytes) : host.printError(host.decodeUtf8(bytes));
  if (!hasArrived) throw errors.systemError("EPIPE: broken pipe, write", errors.EPIPE);
  return bytes.length;
};

const both = `${UNMODELLED} ${ON_DESCRIPTORS}`;
errors.withRefusals(fs, "fs.", `${both} ${both.replace(/\w+/g, "$&Sync")}`);
errors.withRefusals(
  fs,
  "fs.",
  `exists watch watchFile unwatchFile openAsBlob openAsBlobSync
  Dir Dirent FileReadStream FileWriteStream Utf8Stream`,
);
errors.withRefusals(fs.promises, "fs.promises.", `${UNMODELLED} lchmod watch`);
module.exports = fs;
