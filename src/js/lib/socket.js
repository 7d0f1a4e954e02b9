// `net.Socket`. Its buffers and the timing of its events are the loop's, so this only passes things on.
"use strict";

const host = require("./host");
const tasks = require("./tasks");
const errors = require("./errors");
const pool = require("./pool");
/** @type {typeof import("node:events")} */
const EventEmitter = require("./events");

host.addSockets(host);

/** @typedef {{ port: number, host?: string, callback?: () => void }} Target */

/** @type {(call: string, values: any[]) => Target} */
function parseTarget(call, values) {
  const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
  const isObject = typeof values[0] === "object" && values[0] !== null;
  const options = isObject
    ? values[0]
    : { port: values[0], host: typeof values[1] === "string" ? values[1] : undefined };
  errors.refuseOptions(
    call,
    options,
    "path fd signal timeout lookup onread localAddress localPort noDelay keepAlive",
  );
  const port = Number(options.port ?? 0);
  if (Number.isNaN(port) && typeof options.port === "string") host.refuseWords(`a path in \`${call}\``);
  if (port !== (port & 0xffff)) {
    throw errors.coded(
      RangeError,
      "ERR_SOCKET_BAD_PORT",
      `Port should be >= 0 and < 65536. Received type number (${port}).`,
    );
  }
  const name = options.host || undefined;
  if (name && name !== "localhost" && !host.ipVersion(name))
    host.refuseWords(`looking up the host \`${name}\``);
  return { port, host: name, callback };
}

/** @type {(native: Function, task: number, target: Target, halfOpen: boolean) => number} */
function open(native, task, target, halfOpen) {
  const run = () => host.open(id, target.host, target.port);
  const lookUp = target.host === "localhost" ? tasks.add({ queue: "dns.lookup", run }) : undefined;
  const id = native(task, target.host, target.port, halfOpen, lookUp);
  return id;
}

class Socket extends EventEmitter {
  /** @type {number | undefined} */
  #id;
  #task = 0;
  /** @type {boolean | undefined} */
  #flowing;
  /** @type {((bytes?: Uint8Array) => unknown) | undefined} */
  #decode;
  /** @type {unknown} */
  #cause;
  /** Why writes fail, once the loop has forgotten the socket. @type {number | undefined} */
  #refusal;

  connecting = false;
  destroyed = false;
  writableEnded = false;
  writableFinished = false;
  readableEnded = false;
  bytesRead = 0;
  bytesWritten = 0;

  /** @param {{ allowHalfOpen?: boolean }} [options] */
  constructor(options) {
    super();
    errors.refuseOptions("net.Socket", options, "fd signal onread highWaterMark");
    this.allowHalfOpen = Boolean(options?.allowHalfOpen);
  }

  /** @type {(peer: [number, string, number], server: object, allowHalfOpen: boolean) => Socket} */
  static accept([id, remoteAddress, remotePort], server, allowHalfOpen) {
    const socket = Object.assign(new Socket({ allowHalfOpen }), { server, remoteAddress, remotePort });
    socket.#id = id;
    host.adopt(id, socket.#register());
    return socket;
  }

  /** @param {any[]} values */
  connect(...values) {
    if (this.#id !== undefined || this.destroyed) host.refuseWords("connecting a socket for a second time");
    const target = parseTarget("net.connect", values);
    target.host ??= "localhost";
    if (target.callback) this.once("connect", target.callback);
    this.connecting = true;
    Object.assign(this, {
      remoteAddress: target.host === "localhost" ? "127.0.0.1" : target.host,
      remotePort: target.port,
    });
    this.#id = open(host.connect, this.#register(), target, this.allowHalfOpen);
    if (this.#flowing !== undefined) (this.#flowing ? host.resume : host.pause)(this.#id);
    return this;
  }

  #register() {
    return (this.#task = tasks.add({
      queue: "net.Socket",
      run: (event, detail) => this.#hear(event, detail),
      stays: true,
    }));
  }

  /** @type {(event: string, detail: any) => unknown} */
  #hear(event, detail) {
    switch (event) {
      case "data": {
        this.bytesRead += detail.length;
        const chunk = this.#decode ? this.#decode(detail) : pool.fromBytes(detail);
        return chunk === "" || this.emit(event, chunk);
      }
      case "connect":
        this.connecting = false;
        this.emit(event);
        return this.emit("ready");
      case "end":
        this.readableEnded = true;
        return this.emit(event);
      case "finish":
        this.writableEnded = this.writableFinished = true;
        return this.emit(event);
      case "error":
        [this.destroyed, this.connecting] = [true, false];
        return this.emit(event, this.#cause ?? detail);
      case "close":
        this.destroyed = true;
        this.#refusal = host.refusalOf(this.#id);
        tasks.table.delete(this.#task);
        return this.emit(event, detail);
      default:
        return this.emit(event);
    }
  }

  /** @param {string} call */
  #opened(call) {
    return this.#id ?? host.refuseWords(`\`socket.${call}\` before \`connect\``);
  }

  /** @type {(call: string, callback: unknown) => number} */
  #taskFor(call, callback) {
    if (typeof callback !== "function") return 0;
    const run = (/** @type {any} */ error) => callback(error?.code === "" ? this.#cause : (error ?? null));
    return tasks.add({ queue: `socket.${call}`, callback, run });
  }

  get readable() {
    return !this.destroyed && !this.readableEnded;
  }

  get writable() {
    return !this.destroyed && !this.writableEnded;
  }

  get pending() {
    return this.#id === undefined || this.connecting || this.destroyed;
  }

  get closed() {
    return this.destroyed;
  }

  get readyState() {
    if (this.connecting) return "opening";
    if (this.readable) return this.writable ? "open" : "readOnly";
    return this.writable ? "writeOnly" : "closed";
  }

  get readableFlowing() {
    return this.#flowing ?? null;
  }

  get writableLength() {
    return this.#id === undefined ? 0 : host.unwrittenBytes(this.#id);
  }

  /** @type {(event: string | symbol, listener: (...values: any[]) => void) => this} */
  on(event, listener) {
    if (event === "readable") host.refuseWords("the event `readable` of a socket");
    if (event === "close" && this.#id !== undefined) host.noteCloseListener(this.#id);
    super.on(event, listener);
    return event === "data" && this.#flowing === undefined ? this.resume() : this;
  }

  /** @type {(event: string | symbol, listener: (...values: any[]) => void) => this} */
  addListener(event, listener) {
    return this.on(event, listener);
  }

  /** @type {(data: unknown, ...rest: any[]) => boolean} */
  write(data, ...rest) {
    const bytes = pool.toBytes(data, "chunk", typeof rest[0] === "string" ? rest[0] : undefined);
    if (this.#refusal !== undefined) {
      host.refuseWrite(this.#id, this.#refusal, this.#taskFor("write", rest.at(-1)));
      return false;
    }
    this.bytesWritten += bytes.length;
    return host.write(this.#opened("write"), bytes, this.#taskFor("write", rest.at(-1)));
  }

  /** @param {any[]} values */
  end(...values) {
    const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
    if (values[0] !== undefined && values[0] !== null) this.write(values[0], values[1]);
    this.writableEnded = true;
    host.end(this.#opened("end"), this.#taskFor("end", callback));
    return this;
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    [this.destroyed, this.connecting, this.#cause] = [true, false, error || undefined];
    if (this.#id !== undefined) host.destroy(this.#id, Boolean(error));
    else {
      if (error) process.nextTick(() => this.emit("error", error));
      process.nextTick(() => this.emit("close"));
    }
    return this;
  }

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", () => this.destroy());
  }

  pause() {
    this.#flowing = false;
    if (this.#id !== undefined) host.pause(this.#id);
    return this;
  }

  resume() {
    this.#flowing = true;
    if (this.#id !== undefined) host.resume(this.#id);
    return this;
  }

  isPaused() {
    return this.#flowing === false;
  }

  /** @type {(target: any, options?: { end?: boolean }) => any} */
  pipe(target, options) {
    this.on("data", (/** @type {unknown} */ chunk) => target.write(chunk) || this.pause());
    target.on("drain", () => this.resume());
    if (options?.end !== false && target !== process.stdout && target !== process.stderr)
      this.once("end", () => target.end());
    this.resume();
    return target;
  }

  setEncoding(encoding = "utf8") {
    const decoder = /^utf-?8$/i.test(encoding)
      ? new (require("./text").TextDecoder)("utf-8", { ignoreBOM: true })
      : undefined;
    this.#decode = (bytes) =>
      decoder ? decoder.decode(bytes, { stream: true }) : pool.fromBytes(bytes, encoding);
    return this;
  }

  ref() {
    host.reference(this.#opened("ref"), true);
    return this;
  }

  unref() {
    host.reference(this.#opened("unref"), false);
    return this;
  }
}
errors.withRefusals(
  Socket.prototype,
  "socket.",
  `address cork uncork read unshift unpipe resetAndDestroy setTimeout setNoDelay setKeepAlive compose drop
   every filter find flatMap forEach getTypeOfService iterator map push reduce setDefaultEncoding
   setTypeOfService some take toArray wrap`,
);
errors.withRefusedValues(
  Socket.prototype,
  "socket.",
  `bufferSize errored localAddress localFamily localPort readableAborted readableBuffer readableDidRead
   readableEncoding readableHighWaterMark readableLength remoteFamily writableBuffer writableCorked
   writableHighWaterMark writableNeedDrain`,
);
Socket.prototype[Symbol.asyncIterator] = () => host.refuseWords("`for await` over a socket");

module.exports = { Socket, open, parseTarget };
