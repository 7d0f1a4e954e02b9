// `net.Socket`. Its state, its buffers and the timing of its events are the loop's, so this only passes things on.
"use strict";

const host = require("../host");
const tasks = require("../loop/tasks");
const errors = require("../errors/errors");
const pool = require("../loop/pool");
const chunks = require("../buffer/chunks");
/** @type {typeof import("node:events")} */
const EventEmitter = require("../events/events");

if (!host.listen) host.addSockets(host);

const LOCALHOST = "Node may find `::1` for it, where evloop always takes `127.0.0.1`";
/** @type {unknown[]} */
const NEVER_EMITTED = [
  "connectionAttempt",
  "connectionAttemptFailed",
  "lookup",
  "pause",
  "prefinish",
  "resume",
];
let [usesLocalhost, hasServerOnOneAddress] = [false, false];

/** @typedef {{ port: number, host?: string, callback?: () => void }} Target */

/**
 * Lets a class be called without `new`, as Node's older constructors can be.
 * @type {<T extends Function>(Class: T) => T}
 */
const callable = (Class) =>
  (Class.prototype.constructor = new Proxy(Class, {
    apply(_, self, values) {
      if (self instanceof Class) host.refuseWords(`inheriting from \`${Class.name}\` without \`class\``);
      return Reflect.construct(Class, values);
    },
  }));

/** @type {(call: string, options: any) => number} */
function portOf(call, options) {
  const { port } = options;
  const isGiven = typeof port === "number" || typeof port === "string";
  if (call === "server.listen") {
    if ("port" in options && (port === undefined || port === null)) return 0;
    if (!isGiven) {
      const reason = "port" in options ? "is invalid" : 'must have the property "port" or "path"';
      throw errors.invalidValue("options", options, reason);
    }
  } else if (port === undefined) {
    throw errors.coded(
      TypeError,
      "ERR_MISSING_ARGS",
      'The "options" or "port" or "path" argument must be specified',
    );
  } else if (!isGiven) throw errors.invalidType("options.port", "one of type number or string", port);
  const number = Number(port);
  if (number === (number & 0xffff) && String(port).trim() !== "") return number;
  const message = `Port should be >= 0 and < 65536. Received type ${typeof port} (${require("../inspect/inspect").inspect(port)}).`;
  throw errors.coded(RangeError, "ERR_SOCKET_BAD_PORT", message);
}

/** @type {(call: string, values: any[]) => Target} */
function parseTarget(call, values) {
  const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
  if (typeof values[0] === "string" && !(Number(values[0]) >= 0)) host.refuseWords(`a path in \`${call}\``);
  const isObject = typeof values[0] === "object" && values[0] !== null;
  const options = isObject
    ? values[0]
    : { port: values[0], host: typeof values[1] === "string" ? values[1] : undefined };
  errors.refuseOptions(call, options, "path fd signal lookup onread localAddress localPort ipv6Only");
  const port = portOf(call, options);
  if (options.host) errors.needType(options.host, "options.host", "string");
  const name = options.host || undefined;
  if (name && name !== "localhost" && !host.ipVersion(name))
    host.refuseWords(`looking up the host \`${name}\``);
  if (call === "server.listen" && name === "localhost") host.differs("listens on `localhost`", LOCALHOST);
  hasServerOnOneAddress ||= call === "server.listen" && name !== undefined && name !== "::";
  return { port, host: name, callback };
}

/**
 * The task that opens the handle, if its host has to be looked up first.
 * @type {(target: Target, id: () => number) => number | undefined}
 */
function lookUp(target, id) {
  const run = () => host.open(id(), target.host, target.port);
  return target.host === "localhost"
    ? tasks.add({ queue: "dns.lookup", words: "the look-up of `localhost`", run })
    : undefined;
}

/** @type {(socket: Socket, options: any) => any} */
function tune(socket, options) {
  if (options?.noDelay) socket.setNoDelay();
  if (options?.keepAlive) socket.setKeepAlive(true, options.keepAliveInitialDelay);
  return socket;
}

class Socket extends EventEmitter {
  /** @type {number | undefined} */
  #ownId;
  #task = 0;
  /** @type {InstanceType<typeof chunks.Decoder> | undefined} */
  #decoder;
  /** @type {unknown} */
  #cause;
  /** What the loop last said of it, and why writes fail, once the loop has forgotten it. @type {any} */
  #closed;

  /** Counts the time without traffic. @type {any} */
  #timer;
  #needsDrain = false;
  #awaitsFirstWrite = false;
  /** A listener that stands for a write made while connecting. @type {(() => unknown) | undefined} */
  #placeOfWrite;
  /** The event that this write interrupts, and what is left of it. @type {string | undefined} */
  #interrupted;
  /** @type {(() => void) | undefined} */
  #resume;
  #isToLocalhost = false;
  /** The options that wait for a connection. @type {(() => void)[]} */
  #tunings = [];
  #plumbing = { pipes: [], awaitDrainWriters: new Set() };

  bytesRead = 0;
  bytesWritten = 0;

  /** @param {{ allowHalfOpen?: boolean }} [options] */
  constructor(options) {
    super();
    errors.refuseOptions("net.Socket", options, "fd signal onread highWaterMark");
    this.allowHalfOpen = Boolean(options?.allowHalfOpen);
    tune(this, options);
    (host.actAsStreams ??= new WeakSet()).add(this);
    host.hasSockets = true;
  }

  /** @type {(peer: [number, string, number], server: object, allowHalfOpen: boolean) => Socket} */
  static accept([id, remoteAddress, remotePort], server, allowHalfOpen) {
    const socket = Object.assign(new Socket({ allowHalfOpen }), { server, remoteAddress, remotePort });
    if (usesLocalhost)
      host.differsOnReading(socket, "remoteAddress", "reads the address of `localhost`", LOCALHOST);
    socket.#ownId = id;
    host.adopt(id, socket.#register());
    return socket;
  }

  /** @param {any[]} values */
  connect(...values) {
    if (!this.#state.lacksHandle || this.destroyed) host.refuseWords("connecting a socket for a second time");
    const target = parseTarget("net.connect", values);
    target.host ??= "localhost";
    this.#timer?.refresh();
    this.#awaitsFirstWrite = true;
    if (target.callback) this.once("connect", target.callback);
    Object.assign(this, {
      remoteAddress: target.host === "localhost" ? "127.0.0.1" : target.host,
      remotePort: target.port,
    });
    if (target.host === "localhost") {
      this.#isToLocalhost = usesLocalhost = true;
      host.differsOnReading(this, "remoteAddress", "reads the address of `localhost`", LOCALHOST);
      if (hasServerOnOneAddress) host.differs("connects to `localhost`", LOCALHOST);
    }
    host.connect(
      this.#id,
      target.host,
      target.port,
      this.allowHalfOpen,
      lookUp(target, () => this.#id),
    );
    return this;
  }

  get #id() {
    return (this.#ownId ??= host.createSocket(this.#register()));
  }

  get #state() {
    return this.#closed ?? host.stateOf(this.#id);
  }

  #register() {
    return (this.#task = tasks.add({
      queue: "net.Socket",
      run: (event, detail, stopsAtWrite) => this.#emitAroundWrite(event, detail, stopsAtWrite),
      stays: true,
    }));
  }

  /**
   * The loop sends or fails the first write made while connecting between two parts of an event. The second has no name.
   * @type {(event: string, detail: any, stopsAtWrite: boolean) => void}
   */
  #emitAroundWrite(event, detail, stopsAtWrite) {
    if (event === "") {
      const resume = this.#resume;
      event = this.#interrupted;
      this.#interrupted = this.#resume = undefined;
      if (event === "connect") this.off("close", this.#placeOfWrite);
      else tasks.doubtContext?.(true);
      if (event === "close") tasks.table.delete(this.#task);
      resume?.();
    } else if (stopsAtWrite) {
      [this.#interrupted, host.interruption.resume] = [event, undefined];
      this.#emitFromLoop(event, detail);
      [this.#resume, host.interruption.resume] = [host.interruption.resume, undefined];
      return;
    } else {
      this.#emitFromLoop(event, detail);
    }
    if (event === "connect") this.emit("ready");
  }

  /** @type {(event: string, detail: any) => unknown} */
  #emitFromLoop(event, detail) {
    if (event !== "connect") tasks.doubtContext?.(!("server" in this));
    switch (event) {
      case "data": {
        this.#timer?.refresh();
        this.bytesRead += detail.length;
        const chunk = this.#decoder ? this.#decoder.write(detail) : pool.fromBytes(detail);
        return chunk === "" || this.emit(event, chunk);
      }
      case "connect":
        this.#timer?.refresh();
        for (const apply of this.#tunings.splice(0)) apply();
        return this.emit(event);
      case "end": {
        const rest = this.#decoder?.end();
        if (rest) this.emit("data", rest);
        // In Node, that `data` is part of the step before.
        host.tracer?.noteCode(undefined);
        return this.emit(event);
      }
      case "drain":
        this.#needsDrain = false;
        this.#timer?.refresh();
        return this.emit(event);
      case "error":
        if (this.#isToLocalhost && detail?.syscall === "connect")
          host.differs("fails to connect to `localhost`", LOCALHOST);
        return this.emit(event, this.#cause ?? detail);
      case "close":
        this.#timer?.close();
        this.#closed = { ...this.#state, refusal: host.refusalOf(this.#id) };
        if (!this.#interrupted) tasks.table.delete(this.#task);
        return this.#closed.lacksHandle ? this.emit(event) : this.emit(event, detail);
      default:
        return this.emit(event);
    }
  }

  /** @param {string} call */
  #opened(call) {
    return this.#state.lacksHandle ? host.refuseWords(`\`socket.${call}\` before \`connect\``) : this.#id;
  }

  /** @type {(call: string, callback: unknown) => number} */
  #taskFor(call, callback) {
    if (typeof callback !== "function") return 0;
    const run = (/** @type {any} */ error) => {
      tasks.doubtContext?.(true);
      callback(error?.code === "" ? this.#cause : (error ?? null));
    };
    return tasks.add({ queue: `socket.${call}`, callback, run });
  }

  get connecting() {
    return this.#state.connecting;
  }

  get destroyed() {
    return this.#state.destroyed;
  }

  get writableEnded() {
    return this.#state.writableEnded;
  }

  get writableFinished() {
    return this.#state.writableFinished;
  }

  get readableEnded() {
    return this.#state.readableEnded;
  }

  get readable() {
    return !this.destroyed && !this.readableEnded;
  }

  get writable() {
    return !this.destroyed && !this.writableEnded;
  }

  get pending() {
    return this.#state.lacksHandle || this.connecting || this.destroyed;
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
    return this.#state.readableFlowing ?? null;
  }

  get writableNeedDrain() {
    return this.#needsDrain && this.writable;
  }

  get writableLength() {
    return this.#state.writableLength;
  }

  /** @type {(event: string | symbol, listener: (...values: any[]) => void) => this} */
  on(event, listener) {
    if (event === "readable") host.refuseWords("the event `readable` of a socket");
    if (NEVER_EMITTED.includes(event))
      host.differs(`listens for a socket's \`${String(event)}\``, "evloop never emits that");
    if (event === "data") host.noteDataListener(this.#id);
    return super.on(event, listener);
  }

  /** @type {(event: string | symbol, listener: (...values: any[]) => void) => this} */
  addListener(event, listener) {
    return this.on(event, listener);
  }

  /** @type {(data: unknown, ...rest: any[]) => boolean} */
  write(data, ...rest) {
    const bytes = chunks.bytesOf(data, rest[0]);
    if (this.#closed) {
      host.refuseWrite(this.#id, this.#closed.refusal, this.#taskFor("write", rest.at(-1)));
      return false;
    }
    this.bytesWritten += bytes.length;
    this.#timer?.refresh();
    const hasRoom = host.write(this.#opened("write"), bytes, this.#taskFor("write", rest.at(-1)));
    this.#needsDrain ||= !hasRoom;
    if (this.#awaitsFirstWrite && this.connecting) {
      this.#placeOfWrite = () => (this.#interrupted ? host.interruption : undefined);
      this.once("connect", this.#placeOfWrite).once("close", this.#placeOfWrite);
    }
    this.#awaitsFirstWrite = false;
    return hasRoom;
  }

  /** @param {any[]} values */
  end(...values) {
    const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
    if (values[0] !== undefined && values[0] !== null) this.write(values[0], values[1]);
    host.end(this.#opened("end"), this.#taskFor("end", callback));
    return this;
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.#cause = error || undefined;
    this.#timer?.close();
    host.destroy(this.#id, Boolean(error));
    return this;
  }

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", () => this.destroy());
  }

  pause() {
    host.pause(this.#id);
    return this;
  }

  resume() {
    host.resume(this.#id);
    return this;
  }

  isPaused() {
    return this.readableFlowing === false;
  }

  /** @type {(target: any, options?: { end?: boolean }) => any} */
  pipe(target, options) {
    return require("../stream/pipe").pipe(this, this.#plumbing, target, options);
  }

  /** @param {unknown} [target] */
  unpipe(target) {
    return require("../stream/pipe").unpipe(this, this.#plumbing, target);
  }

  /** @type {(delay: number, callback?: () => void) => this} */
  setTimeout(delay, callback) {
    if (this.destroyed) return this;
    errors.needType(delay, "msecs", "number");
    if (delay < 0 || !Number.isFinite(delay))
      throw errors.outOfRange("msecs", "a non-negative finite number", delay);
    if (callback !== undefined) errors.needFunction(callback, "callback");
    this.timeout = delay;
    this.#timer?.close();
    const onTimeout = tasks.titled(
      "a socket's `timeout` event",
      () => this.destroyed || this.emit("timeout"),
    );
    this.#timer =
      delay > 0
        ? require("../loop/timers")
            .setTimeout(onTimeout, Math.min(delay, 2 ** 31 - 1))
            .unref()
        : undefined;
    if (callback) this[delay > 0 ? "once" : "removeListener"]("timeout", callback);
    return this;
  }

  /** @param {unknown} [on] */
  setNoDelay(on = true) {
    return this.#whenConnected(() => host.setNoDelay(this.#id, Boolean(on)));
  }

  /** @type {(on?: unknown, delay?: number) => this} */
  setKeepAlive(on, delay) {
    return this.#whenConnected(() => host.setKeepAlive(this.#id, Boolean(on), Math.max(~~(delay / 1000), 0)));
  }

  /** @param {() => void} apply */
  #whenConnected(apply) {
    if (this.pending) this.#tunings.push(apply);
    else apply();
    return this;
  }

  get readableEncoding() {
    return this.#decoder?.encoding ?? null;
  }

  /** @param {string} [encoding] */
  setEncoding(encoding) {
    this.#decoder = new chunks.Decoder(encoding);
    return this;
  }

  ref() {
    host.reference(this.#id, true);
    return this;
  }

  unref() {
    host.reference(this.#id, false);
    return this;
  }
}
errors.withRefusals(
  Socket.prototype,
  "socket.",
  `address cork uncork read unshift resetAndDestroy compose drop
   every filter find flatMap forEach getTypeOfService iterator map push reduce setDefaultEncoding
   setTypeOfService some take toArray wrap`,
);
errors.withRefusedValues(
  Socket.prototype,
  "socket.",
  `bufferSize errored localAddress localFamily localPort readableAborted readableBuffer readableDidRead
   readableHighWaterMark readableLength remoteFamily writableBuffer writableCorked
   writableHighWaterMark`,
);
Socket.prototype[Symbol.asyncIterator] = () => host.refuseWords("`for await` over a socket");

module.exports = { Socket, callable, lookUp, parseTarget, tune };
