// `net`: servers, and the ways to make sockets.
"use strict";

const host = require("../host");
const tasks = require("../loop/tasks");
const errors = require("../errors/errors");
/** @type {typeof import("node:events")} */
const EventEmitter = require("../events/events");
const { Socket, callable, lookUp, parseTarget, tune } = require("./socket");

/** The loop numbers no socket so. */
const NO_HANDLE = 0;

class Server extends EventEmitter {
  /** @type {number | undefined} */
  #id;
  #task = 0;
  #halfOpen;
  #options;
  #referenced = true;

  /**
   * @param {any} [options]
   * @param {(socket: any) => void} [onConnection]
   */
  constructor(options, onConnection) {
    super();
    if (typeof options === "function") [options, onConnection] = [{}, options];
    if (typeof (options ?? {}) !== "object") throw errors.invalidType("options", "of type object", options);
    errors.refuseOptions("net.createServer", options, "pauseOnConnect highWaterMark blockList");
    this.#options = { ...options };
    this.#halfOpen = Boolean(options?.allowHalfOpen);
    if (typeof onConnection === "function") this.on("connection", onConnection);
  }

  set maxConnections(_) {
    host.refuse("server.maxConnections");
  }

  get listening() {
    return this.address() !== null;
  }

  /** @param {any[]} values */
  listen(...values) {
    if (this.listening) {
      throw errors.coded(
        Error,
        "ERR_SERVER_ALREADY_LISTEN",
        "Listen method has been called more than once without closing.",
      );
    }
    const target = parseTarget("server.listen", values);
    if (target.callback) this.once("listening", target.callback);
    /** @type {(event: string, detail: any) => void} */
    const run = (event, detail) => {
      if (event === "connection")
        return void this.emit(event, tune(Socket.accept(detail, this, this.#halfOpen), this.#options));
      if (event === "close") tasks.doubtContext?.(false);
      if (event === "close" && this.#id === undefined) tasks.table.delete(task);
      if (event === "error") this.emit(event, detail);
      else this.emit(event);
    };
    const task = (this.#task = tasks.add({ queue: "server.listen", run, stays: true }));
    const id = (this.#id = host.listen(
      task,
      target.host,
      target.port,
      this.#halfOpen,
      lookUp(target, () => id),
    ));
    return this.#referenced ? this : this.unref();
  }

  address() {
    const [address, port] = (this.#id !== undefined && host.addressOf(this.#id)) || [];
    return address === undefined ? null : { address, family: `IPv${host.ipVersion(address)}`, port };
  }

  /** @param {Function} [callback] */
  close(callback) {
    const fault = this.listening
      ? []
      : [errors.coded(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")];
    if (typeof callback === "function") this.once("close", () => callback.apply(this, fault));
    const closing = () => tasks.add({ queue: "server.close", run: () => this.emit("close") });
    host.closeServer(this.#id ?? NO_HANDLE, this.#id === undefined ? closing() : this.#task);
    if (fault.length === 0) this.#id = undefined;
    return this;
  }

  ref() {
    return this.#reference(true);
  }

  unref() {
    return this.#reference(false);
  }

  /** @param {boolean} referenced */
  #reference(referenced) {
    this.#referenced = referenced;
    if (this.#id !== undefined) host.reference(this.#id, referenced);
    return this;
  }
}
errors.withRefusals(Server.prototype, "server.", "getConnections");

/** @param {any[]} values */
function connect(...values) {
  const options = typeof values[0] === "object" ? values[0] : undefined;
  const socket = new Socket(options);
  if (options?.timeout) socket.setTimeout(options.timeout);
  return socket.connect(...values);
}

/** No arrow, since programs call it with `new`. @param {any[]} values */
function createServer(...values) {
  return new Server(...values);
}

module.exports = {
  Server: callable(Server),
  Socket: callable(Socket),
  connect,
  createConnection: connect,
  createServer,
  isIP: (/** @type {unknown} */ text) => host.ipVersion(String(text)),
  isIPv4: (/** @type {unknown} */ text) => host.ipVersion(String(text)) === 4,
  isIPv6: (/** @type {unknown} */ text) => host.ipVersion(String(text)) === 6,
};
errors.withRefusals(
  module.exports,
  "net.",
  `BlockList BoundSocket SocketAddress Stream getDefaultAutoSelectFamily setDefaultAutoSelectFamily
  getDefaultAutoSelectFamilyAttemptTimeout setDefaultAutoSelectFamilyAttemptTimeout`,
);
