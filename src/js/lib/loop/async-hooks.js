// `AsyncLocalStorage` and `AsyncResource`. Once this is loaded, each callback keeps the context of its caller.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const awaits = require("./awaits");
const tasks = require("./tasks");

/** The store of each storage. It is replaced, never changed. @typedef {Map<object, unknown>} Context */

/** @type {Context} */
const EMPTY = new Map();
let current = EMPTY;
let resources = 1;

/** @type {(context: Context, callback: Function, self: unknown, values: unknown[]) => any} */
function runIn(context, callback, self, values) {
  const outer = current;
  current = context;
  try {
    return Reflect.apply(callback, self, values);
  } finally {
    current = outer;
  }
}

/** @type {(callback: any) => any} */
function bindToCurrent(callback) {
  if (typeof callback !== "function") return callback;
  const context = current;
  const bound = function (/** @type {unknown[]} */ ...values) {
    return runIn(context, callback, this, values);
  };
  tasks.standsFor.set(bound, callback);
  return bound;
}

tasks.bindToContext = bindToCurrent;
host.wrapAllCallbacks();
awaits.watch(() => {
  const context = current;
  return () => (current = context);
});
awaits.afterResuming = () => (current = EMPTY);

// The engine calls the `then` of an awaited thenable in a job of its own, such as that of a query builder.
const { wait } = host.instrumentation;
host.instrumentation.wait = (/** @type {any} */ value, /** @type {number} */ offset) => {
  const isForeign =
    current !== EMPTY && !(value instanceof host.engine.OwnPromise) && "then" in Object(value);
  const method = isForeign ? value.then : undefined;
  return wait(typeof method === "function" ? { then: bindToCurrent(method.bind(value)) } : value, offset);
};

const { then } = Promise.prototype;
const { queueMicrotask } = globalThis;
Promise.prototype.then = {
  /** @type {(onValue: unknown, onError: unknown) => any} */
  then(onValue, onError) {
    return then.call(this, bindToCurrent(onValue), bindToCurrent(onError));
  },
}.then;
globalThis.queueMicrotask = (callback) => queueMicrotask(bindToCurrent(callback));

class AsyncLocalStorage {
  #defaultValue;
  #name;
  /** Before Node 24, `disable` hides the stores of all contexts until the next `run` or `enterWith`. */
  #isDisabled = false;

  /** @param {{ defaultValue?: unknown, name?: string }} [options] */
  constructor(options = {}) {
    if (host.profile.storageTakesOptions)
      [this.#defaultValue, this.#name] = [options.defaultValue, options.name];
  }

  /** @param {Function} callback */
  static bind(callback) {
    return AsyncResource.bind(callback);
  }

  static snapshot() {
    return bindToCurrent((/** @type {Function} */ callback, /** @type {unknown[]} */ ...values) =>
      callback(...values),
    );
  }

  get name() {
    return host.profile.storageTakesOptions ? String(this.#name ?? "") : undefined;
  }

  getStore() {
    return current.has(this) && !this.#isDisabled ? current.get(this) : this.#defaultValue;
  }

  /** @type {(store: unknown, callback: Function, ...values: unknown[]) => unknown} */
  run(store, callback, ...values) {
    this.#isDisabled = false;
    return runIn(new Map(current).set(this, store), callback, null, values);
  }

  /** @type {(callback: Function, ...values: unknown[]) => unknown} */
  exit(callback, ...values) {
    return this.run(undefined, callback, ...values);
  }

  /** @param {unknown} store */
  enterWith(store) {
    this.#isDisabled = false;
    current = new Map(current).set(this, store);
  }

  disable() {
    this.#isDisabled = !host.profile.hasAsyncContextFrames;
    current = new Map(current);
    current.delete(this);
  }
}

class AsyncResource {
  #context = current;
  #id = ++resources;

  /** @param {string} type */
  constructor(type) {
    errors.needType(type, "type", "string");
  }

  /** @type {(callback: Function, type?: string, self?: unknown) => Function} */
  static bind(callback, type, self) {
    errors.needFunction(callback, "fn");
    return new AsyncResource(type || callback.name || "bound-anonymous-fn").bind(callback, self);
  }

  /** @type {(callback: Function, self?: unknown, ...values: unknown[]) => unknown} */
  runInAsyncScope(callback, self, ...values) {
    return runIn(this.#context, callback, self, values);
  }

  /** @type {(callback: Function, self?: unknown) => Function} */
  bind(callback, self) {
    errors.needFunction(callback, "fn");
    const context = this.#context;
    const bound = function (/** @type {unknown[]} */ ...values) {
      return runIn(context, callback, self === undefined ? this : self, values);
    };
    return Object.defineProperty(bound, "length", { value: callback.length });
  }

  asyncId() {
    return this.#id;
  }

  emitDestroy() {
    return this;
  }
}
errors.withRefusals(AsyncResource.prototype, "asyncResource.", "triggerAsyncId");

module.exports = errors.withRefusals(
  { AsyncLocalStorage, AsyncResource },
  "async_hooks.",
  "asyncWrapProviders createHook executionAsyncId executionAsyncResource triggerAsyncId",
);
