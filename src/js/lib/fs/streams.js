// `fs.ReadStream` and `fs.WriteStream`. Opening, each read or write, and closing are a round trip each.
"use strict";

const host = require("../host");
const tasks = require("../loop/tasks");
const pool = require("../loop/pool");
const errors = require("../errors/errors");
const { Buffer } = require("../buffer/buffer");
const { fault, inherit, tick } = require("../stream/base");
const { fail } = require("../stream/lifecycle");
const Readable = require("../stream/readable");
const Writable = require("../stream/writable");
const { optionsOf, pathOf } = require("./arguments");

/** What each flag comes to, for a stream that only reads and for one that only writes. */
const READ_FLAGS = { r: "r", rs: "r", "r+": "r+" };
const WRITE_FLAGS = {
  w: "w",
  "w+": "w",
  a: "a",
  "a+": "a",
  wx: "wx",
  "wx+": "wx",
  ax: "wx",
  "ax+": "wx",
  "r+": "r+",
};
const FILE = Symbol("file");

/** Node's own descriptors come first. */
let lastDescriptor = 16;

/** A stream's file, on which one call at a time is made. */
class File {
  #descriptor = ++lastDescriptor;
  #isBusy = false;
  /** @type {Function | undefined} */
  #whenIdle;
  #stream;
  #path;
  #purpose;

  /**
   * Also gives the stream the properties that both kinds have.
   * @param {any} stream
   * @param {{ call: string, flags: Record<string, string>, path: unknown, options: any }} wanted
   */
  constructor(stream, { call, flags, path, options }) {
    const flag = options.flags ?? Object.keys(flags)[0];
    if (typeof options.fd === "number") host.refuseWords("a file descriptor in place of a path");
    errors.refuseOptions(`fs.${call}`, options, "fd fs");
    if (!Object.hasOwn(flags, flag)) host.refuseWords(`the flag \`${flag}\` of \`fs.${call}\``);
    if (options.start !== undefined) errors.needInteger(options.start, "start");
    [this.#stream, this.#path, this.#purpose] = [stream, pathOf(path), flags[flag]];
    Object.assign(stream, {
      fd: null,
      path: path instanceof Uint8Array ? path : this.#path,
      flags: flag,
      mode: 0o666,
    });
    Object.assign(stream, { start: options.start, pos: options.start });
  }

  /** @type {(action: string, details: object, done: (error: unknown, reply?: any) => void) => void} */
  request(action, details, done) {
    /** @type {(error: unknown, reply: unknown) => void} */
    const run = (error, reply) => {
      host.tracer?.noteOwnCallback(this.#stream);
      const whenIdle = this.#whenIdle;
      [this.#isBusy, this.#whenIdle] = [false, undefined];
      done(error, reply);
      whenIdle?.(error);
    };
    this.#isBusy = true;
    const request = { call: "file", descriptor: this.#descriptor, path: this.#path, action, ...details };
    const call = action === this.#purpose ? "open" : action;
    host.request(tasks.add({ queue: `fs.${call}`, words: `a file stream's \`${call}\``, run }), request);
  }

  /** @param {Function} callback */
  open(callback) {
    this.request(this.#purpose, {}, (error) => {
      if (error) return void callback(error);
      this.#stream.fd = this.#descriptor;
      callback();
      this.#stream.emit("open", this.#stream.fd);
      this.#stream.emit("ready");
    });
  }

  /** @type {(cause: unknown, callback: Function) => void} */
  close(cause, callback) {
    if (this.#isBusy) this.#whenIdle = (/** @type {unknown} */ error) => this.close(cause || error, callback);
    else if (this.#stream.fd === null) callback(cause);
    else {
      this.#stream.fd = null;
      this.request("close", {}, (error) => callback(error || cause));
    }
  }
}

/** @type {Record<string, any> & ThisType<any>} */
const shared = {
  _construct(callback) {
    this[FILE].open(callback);
  },
  _destroy(error, callback) {
    this[FILE].close(error, callback);
  },
  get pending() {
    return this.fd === null;
  },
  get autoClose() {
    return (this._readableState ?? this._writableState).autoDestroy;
  },
};

/** @type {(call: string, given: any) => any} */
function streamOptionsOf(call, given) {
  const options = typeof given === "string" ? { encoding: given } : { ...given };
  optionsOf(call, typeof given === "object" ? { ...options, signal: undefined } : given);
  return { ...options, autoDestroy: options.autoClose ?? true };
}

/** @type {any} */
const ReadStream = function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return new /** @type {any} */ (ReadStream)(path, given);
  const options = streamOptionsOf("createReadStream", given);
  const { start, end = Infinity, highWaterMark = 65536 } = options;
  const file = new File(this, { call: "createReadStream", flags: READ_FLAGS, path, options });
  if (end !== Infinity) errors.needInteger(end, "end");
  if (start > end) throw errors.outOfRange("start", `<= "end" (here: ${end})`, start);
  Object.defineProperty(Object.assign(this, { end, bytesRead: 0 }), FILE, { value: file });
  Readable.call(this, { ...options, highWaterMark });
};
inherit(ReadStream, Readable, shared);
inherit(ReadStream, Readable, {
  _read(size) {
    const length = Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1);
    if (length <= 0) return void this.push(null);
    this[FILE].request("read", { length, position: this.pos }, (error, bytes) => {
      if (this.destroyed) return;
      if (error) return fail(this, error);
      this.bytesRead += bytes.length;
      if (this.pos !== undefined) this.pos += bytes.length;
      this.push(bytes.length > 0 ? pool.fromBytes(bytes) : null);
    });
  },
  close(callback) {
    if (typeof callback === "function") require("../stream/finished").finished(this, callback);
    this.destroy();
  },
});

/** @type {any} */
const WriteStream = function WriteStream(path, given) {
  if (!(this instanceof WriteStream)) return new /** @type {any} */ (WriteStream)(path, given);
  const options = streamOptionsOf("createWriteStream", given);
  const file = new File(this, { call: "createWriteStream", flags: WRITE_FLAGS, path, options });
  Object.defineProperty(Object.assign(this, { bytesWritten: 0 }), FILE, { value: file });
  Writable.call(this, { defaultEncoding: options.encoding, ...options, decodeStrings: true });
};
inherit(WriteStream, Writable, shared);
inherit(WriteStream, Writable, {
  _write(data, _, callback) {
    this[FILE].request("write", { data, position: this.pos }, (error) => {
      if (!error && !this.destroyed) this.bytesWritten += data.length;
      callback(
        error ??
          (this.destroyed && host.profile.destroyFailsFileWrite
            ? fault("ERR_STREAM_DESTROYED", "write")
            : undefined),
      );
    });
    if (this.pos !== undefined) this.pos += data.length;
  },
  _writev(writes, callback) {
    WriteStream.prototype._write.call(
      this,
      Buffer.concat(writes.map((write) => write.chunk)),
      "buffer",
      callback,
    );
  },
  close(callback) {
    if (callback && this.closed) return void tick("the callback of a stream's `close`", callback);
    if (callback) this.on("close", callback);
    if (!this.autoClose) this.on("finish", () => this.destroy());
    this.end();
  },
  destroySoon: Writable.prototype.end,
});

module.exports = { ReadStream, WriteStream };
