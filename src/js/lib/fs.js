// `fs` and `fs/promises`.
"use strict";

const host = require("./host");
const pool = require("./pool");
const errors = require("./errors");

const UNMODELLED = `chmod chown copyFile cp glob lchown link lstat lutimes mkdir mkdtemp open opendir readlink
  lchmod mkdtempDisposable realpath rename rm rmdir statfs symlink truncate utimes`;
const ON_DESCRIPTORS = "close fchmod fchown fdatasync fstat fsync ftruncate futimes read readv write writev";
const KIND = 0o170000;

class Stats {
  /** @param {[number, number, number]} reply */
  constructor([size, mode, mtimeMs]) {
    this.mode = mode;
    this.size = size;
    this.mtimeMs = mtimeMs;
  }

  get mtime() {
    return new Date(this.mtimeMs);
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

/** @param {unknown} path */
function pathOf(path) {
  if (typeof path === "number") host.refuseWords("a file descriptor in place of a path");
  if (path instanceof Uint8Array) return host.decodeUtf8(path);
  if (typeof path === "object" && path instanceof require("./url").URL)
    return require("./url").fileURLToPath(path);
  if (typeof path !== "string")
    throw errors.invalidType("path", "of type string or an instance of Buffer or URL", path);
  return path;
}

/** @type {(call: string, options: any, flags?: string[]) => any} */
function optionsOf(call, options, flags = []) {
  const all = typeof options === "string" ? { encoding: options } : (options ?? {});
  errors.refuseOptions(`fs.${call}`, all, "signal flush withFileTypes recursive bigint mode");
  if (all.flag !== undefined && !flags.includes(all.flag))
    host.refuseWords(`the flag \`${all.flag}\` of \`fs.${call}\``);
  return all;
}

/** @type {(call: string, usualFlag: string) => import("./pool").Planner} */
const writing = (call, usualFlag) => (path, data, options) => {
  const { encoding, flag = usualFlag } = optionsOf(call, options, ["w", "w+", "a", "a+"]);
  const bytes = pool.toBytes(data, "data", encoding ?? undefined);
  return { request: { call: "write", path: pathOf(path), data: bytes, append: flag.startsWith("a") } };
};

/** @type {Record<string, import("./pool").Planner>} */
const PLANS = {
  readFile(path, options) {
    const { encoding } = optionsOf("readFile", options, ["r"]);
    return {
      request: { call: "read", path: pathOf(path) },
      finish: (bytes) => pool.fromBytes(bytes, encoding),
    };
  },
  writeFile: writing("writeFile", "w"),
  appendFile: writing("appendFile", "a"),
  stat(path, options) {
    optionsOf("stat", options);
    return { request: { call: "stat", path: pathOf(path) }, finish: (reply) => new Stats(reply) };
  },
  access: (path, mode) => ({ request: { call: "access", path: pathOf(path), mode: mode & 7 } }),
  readdir(path, options) {
    optionsOf("readdir", options);
    return { request: { call: "readdir", path: pathOf(path) }, finish: (names) => names };
  },
  unlink: (path) => ({ request: { call: "unlink", path: pathOf(path) } }),
};

const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4 };
/** @type {Record<string, any>} */
const fs = { constants, Stats, promises: { constants } };
for (const [name, plan] of Object.entries(PLANS)) {
  fs[name] = pool.withCallback(`fs.${name}`, plan);
  fs[`${name}Sync`] = pool.synchronous(plan);
  fs.promises[name] = pool.withPromise(`fs.promises.${name}`, plan);
}

/** @param {unknown} path */
fs.existsSync = (path) => {
  try {
    fs.accessSync(path);
    return true;
  } catch {
    return false;
  }
};

const statOrThrow = fs.statSync;
/** @type {(path: unknown, options?: { throwIfNoEntry?: boolean }) => Stats | undefined} */
fs.statSync = (path, options) =>
  options?.throwIfNoEntry === false && !fs.existsSync(path) ? undefined : statOrThrow(path, options);

/**
 * People write to these two descriptors in order to log without a stream.
 * @type {(descriptor: number, data: unknown) => number}
 */
fs.writeSync = (descriptor, data) => {
  if (descriptor !== 1 && descriptor !== 2) host.refuseWords("`fs.writeSync` to a file");
  const bytes = pool.toBytes(data, "buffer");
  if (descriptor === 1) host.printBytes(bytes);
  else host.printError(host.decodeUtf8(bytes));
  return bytes.length;
};

const both = `${UNMODELLED} ${ON_DESCRIPTORS}`;
errors.withRefusals(fs, "fs.", `${both} ${both.replace(/\w+/g, "$&Sync")}`);
errors.withRefusals(
  fs,
  "fs.",
  `createReadStream createWriteStream exists watch watchFile unwatchFile openAsBlob openAsBlobSync
  Dir Dirent FileReadStream FileWriteStream ReadStream Utf8Stream WriteStream`,
);
errors.withRefusals(fs.promises, "fs.promises.", `${UNMODELLED} watch`);
module.exports = fs;
