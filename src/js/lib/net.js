// `net`: servers, and the ways to make sockets.
"use strict";

const host = require("./host");
const tasks = require("./tasks");
const errors = require("./errors");
/** @type {typeof import("node:events")} */
const EventEmitter = require("./events");
const { Socket, open, parseTarget } = require("./socket");

class Server extends EventEmitter {
  /** @type {number | undefined} */
  #id;
  #task = 0;
  #host = "";
  #halfOpen;
  #referenced = true;

  /**
   * @param {any} [options]
   * @param {(socket: any) => void} [onConnection]
   */
  constructor(options, onConnection) {
    super();
    if (typeof options === "function") [options, onConnection] = [{}, options];
    errors.refuseOptions(
      "net.createServer",
      options,
      "pauseOnConnect highWaterMark blockList noDelay keepAlive",
    );
    this.#halfOpen = Boolean(options?.allowHalfOpen);
    if (onConnection) this.on("connection", onConnection);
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
      if (event === "connection") return void this.emit(event, Socket.accept(detail, this, this.#halfOpen));
      if (event === "close" && this.#id === undefined) tasks.table.delete(task);
      if (event === "error") this.emit(event, detail);
      else this.emit(event);
    };
    const task = (this.#task = tasks.add({ queue: "server.listen", run, stays: true }));
    this.#host = target.host === "localhost" ? "127.0.0.1" : (target.host ?? "0.0.0.0");
    this.#id = open(host.listen, task, target, this.#halfOpen);
    return this.#referenced ? this : this.unref();
  }

  address() {
    const port = this.#id === undefined ? undefined : host.portOf(this.#id);
    return port === undefined
      ? null
      : { address: this.#host, family: `IPv${host.ipVersion(this.#host)}`, port };
  }

  /** @param {Function} [callback] */
  close(callback) {
    const fault = this.listening
      ? []
      : [errors.coded(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")];
    if (typeof callback === "function") this.once("close", () => callback.apply(this, fault));
    if (this.#id === undefined) process.nextTick(() => this.emit("close"));
    else host.closeServer(this.#id, this.#task);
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
const connect = (...values) =>
  new Socket(typeof values[0] === "object" ? values[0] : undefined).connect(...values);

module.exports = {
  Server,
  Socket,
  connect,
  createConnection: connect,
  /** @param {any[]} values */
  createServer: (...values) => new Server(...values),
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
