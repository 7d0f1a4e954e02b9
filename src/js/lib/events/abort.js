"use strict";
// AbortController and AbortSignal.

const { DOMException } = require("../host").engine;
const errors = require("../errors/errors");
const { EventTarget, trustedEvent } = require("./event-target");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
// These show when a signal is printed without its own form.
const ABORTED = Symbol("kAborted");
const REASON = Symbol("kReason");
const PERMIT = Symbol("may construct a signal");

/** @type {(signal: AbortSignal, reason?: unknown) => void} */
let abortSignal;

class AbortSignal extends EventTarget {
  #handler;
  /** For a signal made by `any`: the signals it follows, none of them itself made by `any`. */
  #sources;
  #followers = new Set();

  static {
    abortSignal = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      // Every follower counts as aborted before the first listener runs.
      const affected = [signal, ...signal.#followers].filter((one) => !one[ABORTED]);
      for (const one of affected) {
        one[ABORTED] = true;
        one[REASON] = reason;
      }
      for (const one of affected) one.dispatchEvent(trustedEvent("abort"));
    };
  }

  /** @param {symbol} permit */
  constructor(permit) {
    if (permit !== PERMIT) throw errors.coded(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    super();
    this[ABORTED] = false;
    this[REASON] = undefined;
  }

  /** @type {(reason?: unknown) => AbortSignal} */
  static abort(reason) {
    const signal = new AbortSignal(PERMIT);
    abortSignal(signal, reason);
    return signal;
  }

  /** @type {(delay: number) => AbortSignal} */
  static timeout(delay) {
    errors.needInteger(delay, "delay", 0, 2 ** 32 - 1);
    const signal = new AbortSignal(PERMIT);
    const expire = () =>
      abortSignal(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    const titled = require("../loop/tasks").titled("the timer of `AbortSignal.timeout`", expire);
    require("../loop/timers").setTimeout(titled, delay).unref();
    return signal;
  }

  /** @type {(signals: Iterable<AbortSignal>) => AbortSignal} */
  static any(signals) {
    const given = [...signals];
    given.forEach((one, at) => {
      if (!(one instanceof AbortSignal))
        throw errors.invalidType(`signals[${at}]`, "an instance of AbortSignal", one);
    });
    const aborted = given.find((one) => one[ABORTED]);
    if (aborted) return AbortSignal.abort(aborted[REASON]);
    const signal = new AbortSignal(PERMIT);
    signal.#sources = given.flatMap((one) => one.#sources ?? [one]);
    for (const source of signal.#sources) source.#followers.add(signal);
    return signal;
  }

  get aborted() {
    return this[ABORTED];
  }

  get reason() {
    return this[REASON];
  }

  get onabort() {
    return this.#handler ?? null;
  }

  set onabort(handler) {
    // The handler keeps the place among the listeners that it had when first set.
    if (this.#handler === undefined) this.addEventListener("abort", (event) => this.#handler?.(event));
    this.#handler = typeof handler === "function" ? handler : null;
  }

  throwIfAborted() {
    if (this[ABORTED]) throw this[REASON];
  }

  [INSPECT](depth, options, inspect) {
    return `AbortSignal ${inspect({ aborted: this[ABORTED] }, options)}`;
  }
}

class AbortController {
  #signal = new AbortSignal(PERMIT);

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    abortSignal(this.#signal, reason);
  }

  [INSPECT](depth, options, inspect) {
    return `${this.constructor.name} ${inspect({ signal: this.#signal }, options)}`;
  }
}

module.exports = { AbortController, AbortSignal };
