"use strict";
// EventEmitter. Libraries read `_events`, so it holds what Node's does: a listener, or an array of them.

const errors = require("../errors/errors");
const { tracer, interruption } = require("../host");

/** @typedef {string | symbol} Name */

const errorMonitor = Symbol("events.errorMonitor");
const captureRejectionSymbol = Symbol.for("nodejs.rejection");
const SHAPE_MODE = Symbol("shapeMode");
const CAPTURE = Symbol("kCapture");

/**
 * Not a class, since older code inherits with `EventEmitter.call(this)`.
 * Its members are added below.
 * @type {any}
 */
const EventEmitter = /** @this {any} */ function (options) {
  if (!this._events || this._events === Object.getPrototypeOf(this)._events) forgetAll(this);
  this._maxListeners ||= undefined;
  // Unused, but it shows when an emitter is printed.
  if (require("../host").profile.emitterHasShapeMode) this[SHAPE_MODE] = false;
  if (options?.captureRejections)
    errors.needType(options.captureRejections, "options.captureRejections", "boolean");
  this[CAPTURE] = Boolean(options?.captureRejections || capturesByDefault);
};

let defaultLimit = 10;
let capturesByDefault = false;

/** @type {(limit: any, name: string) => void} */
function checkLimit(limit, name) {
  if (require("../host").profile.checksTypeOfMaxListeners) errors.needType(limit, name, "number");
  if (typeof limit !== "number" || !(limit >= 0)) throw errors.outOfRange(name, ">= 0", limit);
}

/** @type {(source: any, name: string) => void} */
function checkSource(source, name) {
  if (typeof source?.listeners !== "function" && typeof source?.addEventListener !== "function")
    throw errors.invalidType(name, "an instance of EventEmitter or EventTarget", source);
}

/** @type {(emitter: any) => void} */
function forgetAll(emitter) {
  emitter._events = Object.create(null);
  emitter._eventsCount = 0;
}

/**
 * A copy, so that a listener may add or remove others while it is walked.
 * @type {(emitter: any, name: Name) => any[]}
 */
function stored(emitter, name) {
  const entry = emitter._events?.[name];
  return typeof entry === "function" ? [entry] : (entry?.slice() ?? []);
}

/** @type {(listener: any) => Function} */
const unwrapped = (listener) => listener.listener ?? listener;

/** @type {(emitter: any, name: Name, listener: any, atFront: boolean) => EventEmitter} */
function add(emitter, name, listener, atFront) {
  errors.needFunction(listener, "listener");
  tracer?.noteListener(emitter, name, listener);
  if (!emitter._events) forgetAll(emitter);
  if (emitter._events.newListener) emitter.emit("newListener", name, unwrapped(listener));
  const events = emitter._events;
  if (events[name] === undefined) {
    events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof events[name] === "function") events[name] = [events[name]];
  const list = events[name];
  if (atFront) list.unshift(listener);
  else list.push(listener);
  const limit = emitter._maxListeners ?? defaultLimit;
  if (limit > 0 && list.length > limit && !list.warned) {
    list.warned = true;
    const owner = require("../inspect/inspect").inspect(emitter, { depth: -1 });
    const warning = new Error(
      `Possible EventEmitter memory leak detected. ${list.length} ${String(name)} listeners added to ${owner}. ` +
        `MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`,
    );
    require("../process/process").emitWarning(
      Object.assign(warning, {
        name: "MaxListenersExceededWarning",
        emitter,
        type: name,
        count: list.length,
      }),
    );
  }
  return emitter;
}

/** @type {(emitter: any, name: Name, listener: any) => Function} */
function wrapOnce(emitter, name, listener) {
  errors.needFunction(listener, "listener");
  let hasRun = false;
  const onceWrapper = (...values) => {
    if (hasRun) return undefined;
    hasRun = true;
    emitter.removeListener(name, onceWrapper);
    return listener.apply(emitter, values);
  };
  onceWrapper.listener = listener;
  return onceWrapper;
}

/** @type {(emitter: any, error: unknown, name: Name, values: unknown[]) => void} */
function reportRejection(emitter, error, name, values) {
  if (typeof emitter[captureRejectionSymbol] === "function") {
    emitter[captureRejectionSymbol](error, name, ...values);
    return;
  }
  // An error listener that rejects must not come back here.
  emitter[CAPTURE] = false;
  try {
    emitter.emit("error", error);
  } finally {
    emitter[CAPTURE] = true;
  }
}

/**
 * Tells whether the listener has put off the others.
 * @type {(emitter: any, result: any, name: Name, values: unknown[], listeners: Function[], at: number) => boolean}
 */
function heedResult(emitter, result, name, values, listeners, at) {
  if (result === interruption) {
    const left = listeners.slice(at + 1);
    interruption.resume = () =>
      left.forEach((listener) => heedResult(emitter, listener.apply(emitter, values), name, values, [], 0));
    return true;
  }
  if (emitter[CAPTURE] && typeof result?.then === "function") {
    const report = require("../loop/tasks").titled("passing on a listener's rejection", reportRejection);
    result.then(undefined, (error) =>
      require("../process/process").nextTick(report, emitter, error, name, values),
    );
  }
  return false;
}

/** @type {(value: unknown) => Error} */
function unhandledError(value) {
  if (value instanceof Error) return value;
  const message = `Unhandled error. (${require("../inspect/inspect").inspect(value)})`;
  return Object.assign(errors.coded(Error, "ERR_UNHANDLED_ERROR", message), { context: value });
}

Object.assign(EventEmitter.prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,

  setMaxListeners(limit) {
    checkLimit(limit, "setMaxListeners");
    this._maxListeners = limit;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? defaultLimit;
  },
  emit(name, ...values) {
    if (name === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...values);
    const listeners = stored(this, name);
    tracer?.noteEmit(this, name, listeners);
    if (name === "error" && listeners.length === 0) throw unhandledError(values[0]);
    for (let at = 0; at < listeners.length; at++) {
      const result = listeners[at].apply(this, values);
      if (result !== undefined && heedResult(this, result, name, values, listeners, at)) break;
    }
    return listeners.length > 0;
  },
  addListener(name, listener) {
    return add(this, name, listener, false);
  },
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },
  once(name, listener) {
    /** @type {any} */ (this).on(name, wrapOnce(this, name, listener));
    return this;
  },
  prependOnceListener(name, listener) {
    this.prependListener(name, wrapOnce(this, name, listener));
    return this;
  },
  removeListener(name, listener) {
    errors.needFunction(listener, "listener");
    const entry = this._events?.[name] ?? [];
    const list = typeof entry === "function" ? [entry] : entry;
    const matches = (candidate) => candidate === listener || candidate.listener === listener;
    // Listeners added with `once` leave from the front, which the search would reach last.
    const at = list[0] === listener && listener.listener ? 0 : list.findLastIndex(matches);
    if (at < 0) return this;
    list.splice(at, 1);
    if (list.length === 1) this._events[name] = list[0];
    if (list.length === 0) {
      delete this._events[name];
      this._eventsCount--;
    }
    // Node looks through the wrapper of `once` only when it was the sole listener.
    const reported = list.length === 0 ? unwrapped(listener) : listener;
    if (this._events.removeListener) this.emit("removeListener", name, reported);
    return this;
  },
  removeAllListeners(name) {
    if (!this._events) return this;
    if (arguments.length === 0) {
      for (const other of Reflect.ownKeys(this._events)) {
        if (other !== "removeListener") this.removeAllListeners(other);
      }
      this.removeAllListeners("removeListener");
      forgetAll(this);
    } else if (this._events.removeListener) {
      for (const listener of stored(this, name).reverse()) this.removeListener(name, listener);
    } else if (this._events[name]) {
      delete this._events[name];
      this._eventsCount--;
    }
    return this;
  },
  listeners(name) {
    return stored(this, name).map(unwrapped);
  },
  rawListeners(name) {
    return stored(this, name);
  },
  listenerCount(name, listener) {
    const all = stored(this, name);
    return (listener ? all.filter((one) => one === listener || one.listener === listener) : all).length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
});
EventEmitter.prototype.on = EventEmitter.prototype.addListener;
EventEmitter.prototype.off = EventEmitter.prototype.removeListener;

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  captureRejectionSymbol,
  errorMonitor,
  once: (emitter, name, options) => require("./async").once(emitter, name, options),
  on: (emitter, name, options) => require("./async").on(emitter, name, options),
  addAbortListener: (signal, listener) => require("./async").addAbortListener(signal, listener),
  listenerCount: (emitter, name) => emitter.listenerCount(name),
  getEventListeners(source, name) {
    checkSource(source, "emitter");
    return source.listeners?.(name) ?? require("./event-target").listenersOf(source, name);
  },
  getMaxListeners(source) {
    checkSource(source, "emitter");
    return source.getMaxListeners?.() ?? defaultLimit;
  },
  setMaxListeners(limit = defaultLimit, ...sources) {
    checkLimit(limit, "setMaxListeners");
    if (sources.length === 0) defaultLimit = limit;
    for (const source of sources) {
      checkSource(source, "eventTargets");
      source.setMaxListeners?.(limit);
    }
  },
});
Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultLimit,
    set(limit) {
      checkLimit(limit, "defaultMaxListeners");
      defaultLimit = limit;
    },
  },
  captureRejections: {
    enumerable: true,
    get: () => capturesByDefault,
    set(value) {
      errors.needType(value, "EventEmitter.captureRejections", "boolean");
      capturesByDefault = value;
    },
  },
});
Object.defineProperty(EventEmitter, "EventEmitterAsyncResource", {
  get: () => require("../errors/errors").standIn("events.EventEmitterAsyncResource"),
});
