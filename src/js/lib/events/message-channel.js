// `MessageChannel`. The loop counts each port's messages and says when one is due; their contents stay here.
"use strict";

const host = require("../host");
const tasks = require("../loop/tasks");
const errors = require("../errors/errors");
const { structuredClone } = require("../util/structured-clone");
const { Event, EventTarget, listenersOf } = require("./event-target");

if (!host.openChannel) host.addSockets(host);

const PERMIT = Symbol("may construct a port");

class MessageEvent extends Event {
  #init;

  /**
   * @param {string} type
   * @param {{ data?: unknown, origin?: string, lastEventId?: string }} [init]
   */
  constructor(type, init = {}) {
    super(type);
    this.#init = { data: null, origin: "", lastEventId: "", source: null, ports: [], ...init };
  }

  static {
    for (const name of ["data", "origin", "lastEventId", "source", "ports"]) {
      Object.defineProperty(this.prototype, name, {
        get() {
          return this.#init[name];
        },
      });
    }
  }
}

/** @type {() => MessagePort[]} */
let openChannel;
/** @type {(port: MessagePort) => { message: unknown } | undefined} */
let receiveMessageOnPort;

class MessagePort extends EventTarget {
  #id = 0;
  #task = 0;
  /** Until this port is closed. @type {MessagePort | undefined} */
  #peer;
  /** @type {unknown[]} */
  #messages = [];
  #isReferenced = false;
  #isListening = false;
  /** @type {Function | null | undefined} */
  #handler;
  /** The listeners of `on`, which take a message and no event, with what stands for each. @type {Map<string, Map<Function, Function>>} */
  #adapters = new Map();

  static {
    openChannel = () => {
      const ports = [new MessagePort(PERMIT), new MessagePort(PERMIT)];
      const ids = host.openChannel(...ports.map((port) => port.#task));
      ports.forEach((port, index) => ([port.#id, port.#peer] = [ids[index], ports[1 - index]]));
      return ports;
    };
    receiveMessageOnPort = (port) => {
      if (port.#messages.length === 0) return undefined;
      host.takeMessage(port.#id);
      return { message: port.#messages.shift() };
    };
  }

  /** @param {symbol} permit */
  constructor(permit) {
    if (permit !== PERMIT)
      throw errors.coded(TypeError, "ERR_CONSTRUCT_CALL_INVALID", "Constructor cannot be called");
    super();
    this.#task = tasks.add({ queue: "MessagePort", run: (event) => this.#emitFromLoop(event), stays: true });
  }

  /** @param {string} event */
  #emitFromLoop(event) {
    if (host.hasSockets)
      host.differs("uses a `MessagePort` beside sockets", "in one poll phase Node may take either first");
    if (event === "message")
      return this.dispatchEvent(new MessageEvent(event, { data: this.#messages.shift() }));
    tasks.table.delete(this.#task);
    [this.#peer, this.#messages, this.#isReferenced] = [undefined, [], false];
    return this.dispatchEvent(new Event(event));
  }

  /** @type {(value: unknown, transfer?: any) => void} */
  postMessage(value, transfer) {
    if (arguments.length === 0)
      throw errors.coded(TypeError, "ERR_MISSING_ARGS", "Not enough arguments to MessagePort.postMessage");
    const moved = [...(transfer?.transfer ?? (transfer?.[Symbol.iterator] ? transfer : []))];
    if (moved.some((item) => item instanceof MessagePort)) host.refuseWords("transferring a `MessagePort`");
    const copy = structuredClone(value, { transfer: moved });
    if (!this.#peer) return;
    this.#peer.#messages.push(copy);
    host.postMessage(this.#id);
  }

  start() {
    host.receiveMessages(this.#id, true);
  }

  /** @param {Function} [callback] */
  close(callback) {
    if (typeof callback === "function") this.once("close", callback);
    this.#peer = undefined;
    host.closePort(this.#id);
  }

  ref() {
    host.reference(this.#id, (this.#isReferenced = true));
  }

  unref() {
    host.reference(this.#id, (this.#isReferenced = false));
  }

  hasRef() {
    return this.#isReferenced;
  }

  /** The first listener for messages starts and references the port, and the last to leave undoes both. */
  #reviewListeners() {
    const isListening = listenersOf(this, "message").length > 0;
    if (isListening === this.#isListening) return;
    this.#isListening = isListening;
    host.reference(this.#id, (this.#isReferenced = isListening));
    host.receiveMessages(this.#id, isListening);
  }

  /** @type {(type: string, callback: Function | object, options?: boolean | object) => void} */
  addEventListener(type, callback, options) {
    super.addEventListener(type, callback, options);
    this.#reviewListeners();
  }

  /** @type {(type: string, callback: Function | object, options?: boolean | object) => void} */
  removeEventListener(type, callback, options) {
    super.removeEventListener(type, callback, options);
    this.#reviewListeners();
  }

  #callHandler = (/** @type {unknown} */ event) => this.#handler?.call(this, event);

  get onmessage() {
    return this.#handler ?? null;
  }

  set onmessage(handler) {
    this.#handler = typeof handler === "function" ? handler : null;
    this[this.#handler ? "addEventListener" : "removeEventListener"]("message", this.#callHandler);
  }

  /** @type {(type: string, listener: Function, once: boolean) => this} */
  #adapt(type, listener, once) {
    errors.needFunction(listener, "listener");
    const adapters = this.#adapters.get(type) ?? this.#adapters.set(type, new Map()).get(type);
    if (adapters.has(listener)) return this;
    adapters.set(listener, (/** @type {any} */ event) => {
      if (once) this.off(type, listener);
      return listener.call(this, type === "message" ? event.data : event);
    });
    this.addEventListener(type, adapters.get(listener));
    return this;
  }

  /** @type {(type: string, listener: Function) => this} */
  on(type, listener) {
    return this.#adapt(type, listener, false);
  }

  /** @type {(type: string, listener: Function) => this} */
  once(type, listener) {
    return this.#adapt(type, listener, true);
  }

  /** @type {(type: string, listener: Function) => this} */
  off(type, listener) {
    this.removeEventListener(type, this.#adapters.get(type)?.get(listener) ?? listener);
    this.#adapters.get(type)?.delete(listener);
    return this;
  }

  /** @param {string} [type] */
  removeAllListeners(type) {
    for (const name of type === undefined ? ["message", "close"] : [type]) {
      for (const listener of listenersOf(this, name)) this.removeEventListener(name, listener);
      this.#adapters.delete(name);
    }
    return this;
  }

  /** @param {string} type */
  listenerCount(type) {
    return listenersOf(this, type).length;
  }
}
Object.assign(MessagePort.prototype, {
  addListener: MessagePort.prototype.on,
  removeListener: MessagePort.prototype.off,
});
errors.withRefusals(MessagePort.prototype, "port.", "emit eventNames getMaxListeners setMaxListeners");

class MessageChannel {
  constructor() {
    const [port1, port2] = openChannel();
    Object.assign(this, { port1, port2 });
  }
}

const workerThreads = errors.withRefusals(
  {
    MessageChannel,
    MessagePort,
    receiveMessageOnPort,
    isMainThread: true,
    threadId: 0,
    parentPort: null,
    workerData: null,
  },
  "worker_threads.",
  `BroadcastChannel Worker getEnvironmentData isMarkedAsUntransferable locks markAsUncloneable markAsUntransferable
   moveMessagePortToContext postMessageToThread setEnvironmentData`,
);

module.exports = { MessageChannel, MessageEvent, MessagePort, workerThreads };
