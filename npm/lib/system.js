// This process and the real disk, for the WebAssembly engine.
"use strict";

const fs = require("node:fs");
const os = require("node:os");
const tty = require("node:tty");

/** As Rust names them. */
const ARCHITECTURES = { x64: "x86_64", arm64: "aarch64" };
const CHUNK = 1 << 20;
const RETRY_MS = 2;
const isWindows = process.platform === "win32";

/** The engine knows `C:\a` as `/C:/a`. @param {string} path */
const fromWindows = (path) => path.replaceAll("\\", "/").replace(/^(?=[a-z]:\/)/i, "/");
/** @param {string} path */
const toWindows = (path) => path.replace(/^\/([a-z]:)(\/|$)/i, "$1/");
/** Only what is plainly a path changes, since an argument can also be a program or a line of output. @param {string} word */
const argumentFromWindows = (word) =>
  word.replace(
    /^(--[a-z-]+=)?((?:[a-z]:|\.\.?)[\\/].*|[^\s"'`\\]+(?:\\[^"'`\\]+)+\.[a-z]+)$/i,
    (_, flag, path) => (flag ?? "") + fromWindows(path),
  );
const [inward, outward] = isWindows ? [fromWindows, toWindows] : [String, String];

/** Waits for a stream on which another process has set `O_NONBLOCK`. @param {() => number} call */
function blocking(call) {
  for (;;) {
    try {
      return call();
    } catch (error) {
      // That is how Windows ends a pipe.
      if (error.code === "EOF") return 0;
      if (error.code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

/** @type {(descriptor: number, most: number) => Buffer} */
function readSome(descriptor, most) {
  const chunk = Buffer.allocUnsafe(Math.min(most, CHUNK));
  return chunk.subarray(
    0,
    blocking(() => fs.readSync(descriptor, chunk)),
  );
}

/** @type {tty.WriteStream[]} */
const consoles = [];

/** Windows would read plain bytes in its own code page. This stream converts UTF-8, and writes at once. @type {(descriptor: number, bytes: Uint8Array) => void} */
function printOnConsole(descriptor, bytes) {
  (consoles[descriptor] ??= new tty.WriteStream(descriptor)).write(Buffer.from(bytes));
}

/** A device may never end. @type {(path: string, most: number) => Buffer} */
function readFile(path, most) {
  const [descriptor, chunks] = [fs.openSync(outward(path), "r"), []];
  try {
    for (let chunk; most > 0 && (chunk = readSome(descriptor, most)).length > 0; most -= chunk.length)
      chunks.push(chunk);
    return Buffer.concat(chunks);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A file's identity only has to differ from those of others, and must fit a JSON number. @param {fs.BigIntStats} stats */
const metadata = ({ mode, size, mtimeMs, dev, ino }) => ({
  mode: Number(mode),
  size: Number(size),
  modifiedMs: Number(mtimeMs),
  device: Number(BigInt.asUintN(53, dev ^ (ino >> 53n))),
  inode: Number(BigInt.asUintN(53, ino)),
});

/**
 * @param {string[]} words The command's arguments.
 * @param {(number | null)[]} columns Of each standard stream that is a terminal.
 * @returns {import("./engine.js").System}
 */
const nodeSystem = (words, columns = []) => ({
  process: () => ({
    arguments: ["evloop", ...words.map((word) => (isWindows ? argumentFromWindows(word) : word))],
    variables: Object.entries(process.env),
    executable: inward(process.execPath),
    id: process.pid,
    machine: [ARCHITECTURES[process.arch] ?? process.arch, os.availableParallelism?.() ?? os.cpus().length],
  }),
  columns: (descriptor) => columns[descriptor] ?? null,
  print(descriptor, bytes) {
    if (isWindows && columns[descriptor]) return printOnConsole(descriptor, bytes);
    for (let done = 0; done < bytes.length;) done += blocking(() => fs.writeSync(descriptor, bytes, done));
  },
  readInput: (most) => readSome(0, most),
  fstat: (descriptor) => metadata(fs.fstatSync(descriptor, { bigint: true })),
  stat: (path) => metadata(fs.statSync(outward(path), { bigint: true })),
  lstat: (path) => metadata(fs.lstatSync(outward(path), { bigint: true })),
  realpath: (path) => inward(fs.realpathSync.native(outward(path))),
  readlink: (path) => inward(fs.readlinkSync(outward(path))),
  readdir: (path) => fs.readdirSync(outward(path)),
  readFile,
  writeFile: (path, bytes) => fs.writeFileSync(outward(path), bytes),
});

module.exports = { nodeSystem, argumentFromWindows, fromWindows, toWindows };
