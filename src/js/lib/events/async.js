"use strict";
// events.once and events.on. Which functions are `async` decides how many promise jobs a caller waits.

const errors = require("../errors/errors");
const host = require("../host");

const { Promise, queueMicrotask } = host.engine;

const asyncIteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype));

/** @type {(value: any, done: boolean) => any} */
const resultOf = (value, done) =>
  require("../host").profile.onGivesDoneFirst ? { done, value } : { value, done };

/**
 * Listens to an emitter or an event target, and gives the function that stops listening.
 * @type {(source: any, name: string | symbol, listener: Function, once?: boolean) => () => void}
 */
function listen(source, name, listener, once = false) {
  if (typeof source?.on === "function") {
    source[once ? "once" : "on"](name, listener);
    return () => source.removeListener(name, listener);
  }
  if (typeof source?.addEventListener !== "function") {
    throw errors.invalidType("emitter", "an instance of EventEmitter", source);
  }
  source.addEventListener(name, listener, { once });
  return () => source.removeEventListener(name, listener);
}

/** @type {(signal?: AbortSignal) => void} */
function checkSignal(signal) {
  if (signal === undefined) return;
  errors.needSignal(signal, "options.signal");
  if (signal.aborted) throw errors.abortError(signal);
}

/** @type {(source: any, name: string | symbol, options?: { signal?: AbortSignal }) => Promise<unknown[]>} */
async function once(source, name, { signal } = {}) {
  checkSignal(signal);
  return new Promise((resolve, reject) => {
    const stops = [];
    const settleOn = (from, event, settle) => {
      const listener = (...values) => {
        for (const stop of stops) stop();
        settle(values);
      };
      stops.push(listen(from, event, listener, true));
    };
    settleOn(source, name, resolve);
    if (host.tracer) stops.push(host.tracer.noteCall("once", { sources: [source], event: name }));
    if (name !== "error" && typeof source.once === "function")
      settleOn(source, "error", ([error]) => reject(error));
    if (signal) settleOn(signal, "abort", () => reject(errors.abortError(signal)));
  });
}

/**
 * @param {any} source
 * @param {string | symbol} name
 * @param {{ signal?: AbortSignal, close?: string[], highWaterMark?: number, lowWaterMark?: number }} [options]
 * @returns {AsyncIterator<unknown[]> & { __proto__?: object }}
 */
function on(source, name, { signal, close = [], highWaterMark = Infinity, lowWaterMark = 1 } = {}) {
  checkSignal(signal);
  const backlog = [];
  const readers = [];
  const failures = [];
  const stops = [];
  let state = "flowing";

  const finish = () => {
    state = "finished";
    while (stops.length > 0) stops.pop()();
    const end = resultOf(undefined, true);
    for (const reader of readers.splice(0)) reader.resolve(end);
    return Promise.resolve(end);
  };
  const fail = (error) => {
    if (readers.length > 0) readers.shift().reject(error);
    else failures[0] = error;
    finish();
  };
  const deliver = (...value) => {
    if (readers.length > 0) readers.shift().resolve(resultOf(value, false));
    else if (backlog.push(value) > highWaterMark && state === "flowing") {
      state = "paused";
      source.pause();
    }
  };

  stops.push(listen(source, name, deliver));
  if (name !== "error" && typeof source.on === "function") stops.push(listen(source, "error", fail));
  for (const event of close) stops.push(listen(source, event, finish));
  if (signal) stops.push(listen(signal, "abort", () => fail(errors.abortError(signal))));

  return {
    __proto__: asyncIteratorPrototype,
    next() {
      if (backlog.length > 0) {
        const value = backlog.shift();
        if (state === "paused" && backlog.length < lowWaterMark) {
          source.resume();
          state = "flowing";
        }
        return Promise.resolve(resultOf(value, false));
      }
      if (failures.length > 0) return Promise.reject(failures.pop());
      return state === "finished"
        ? finish()
        : new Promise((resolve, reject) => readers.push({ resolve, reject }));
    },
    return: finish,
    /** @returns {any} */
    throw(error) {
      if (!(error instanceof Error))
        throw errors.invalidType("EventEmitter.AsyncIterator", "an instance of Error", error);
      fail(error);
    },
  };
}

/** @type {(signal: AbortSignal, listener: Function) => object} */
function addAbortListener(signal, listener) {
  errors.needSignal(signal, "signal");
  errors.needFunction(listener, "listener");
  if (signal.aborted) queueMicrotask(() => listener());
  const stop = signal.aborted ? () => {} : listen(signal, "abort", listener, true);
  return { [Symbol.dispose ?? Symbol.for("nodejs.dispose")]: stop };
}

module.exports = { addAbortListener, on, once };
