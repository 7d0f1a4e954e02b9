// `AsyncLocalStorage` and `AsyncResource`.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const context = require("./context");

let resources = 1;

class AsyncLocalStorage {
  #defaultValue;
  #name;

  /** @param {{ defaultValue?: unknown, name?: string }} [options] */
  constructor(options = {}) {
    if (!host.profile.storageTakesOptions) return;
    errors.needObject(options, "options");
    [this.#defaultValue, this.#name] = [options.defaultValue, options.name];
  }

  /** @param {Function} callback */
  static bind(callback) {
    return AsyncResource.bind(callback);
  }

  static snapshot() {
    return AsyncResource.bind((/** @type {Function} */ callback, /** @type {unknown[]} */ ...values) =>
      callback(...values),
    );
  }

  get name() {
    return host.profile.storageTakesOptions ? String(this.#name ?? "") : undefined;
  }

  getStore() {
    return context.reveal(context.get(this, this.#defaultValue), this.#defaultValue);
  }

  /** @type {(store: unknown, callback: Function, ...values: unknown[]) => unknown} */
  run(store, callback, ...values) {
    if (Object.is(store, context.get(this, this.#defaultValue))) return Reflect.apply(callback, null, values);
    const restore = this.#enter(store);
    try {
      return Reflect.apply(callback, null, values);
    } finally {
      restore();
    }
  }

  /** @type {(callback: Function, ...values: unknown[]) => unknown} */
  exit(callback, ...values) {
    if (host.profile.hasAsyncContextFrames) return this.run(undefined, callback, ...values);
    const wasEnabled = context.disable(this);
    try {
      return Reflect.apply(callback, null, values);
    } finally {
      if (wasEnabled) context.enable(this);
    }
  }

  /** @param {unknown} store */
  enterWith(store) {
    this.#enter(store);
  }

  disable() {
    context.disable(this);
  }

  /** @param {unknown} store */
  withScope(store) {
    let restore = this.#enter(store);
    const dispose = () => {
      restore();
      restore = () => {};
    };
    return { dispose, [Symbol.dispose]: dispose };
  }

  /** Gives what brings the earlier store back. @param {unknown} store */
  #enter(store) {
    context.enable(this);
    const earlier = context.get(this, this.#defaultValue);
    context.set(this, store);
    return () => context.set(this, earlier);
  }
}
if (!host.profile.storageHasScopes) delete AsyncLocalStorage.prototype.withScope;

class AsyncResource {
  #context = context.capture();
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
    return context.runIn(this.#context, callback, self, values);
  }

  /** @type {(callback: Function, self?: unknown) => Function} */
  bind(callback, self) {
    errors.needFunction(callback, "fn");
    const own = this.#context;
    const bound = function (/** @type {unknown[]} */ ...values) {
      return context.runIn(own, callback, self === undefined ? this : self, values);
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
