// Gives a call to the thread pool its three forms: with a callback, with a promise, and synchronous.
"use strict";

const host = require("../host");
const tasks = require("./tasks");
const errors = require("../errors/errors");

const { Promise } = host.engine;

host.addPool(host);

/**
 * @typedef {object} Plan
 * @property {object} request What Rust is asked to do.
 * @property {(reply: any) => unknown} [finish] Makes the result, if the call has one.
 */

/** @typedef {(...values: any[]) => Plan} Planner */

/** @type {(name: string, plan: Planner) => Function} */
exports.withCallback =
  (name, plan) =>
  (...values) => {
    const callback = values.pop();
    errors.needFunction(callback, name.startsWith("fs.") ? "cb" : "callback");
    const { request, finish } = plan(...values);
    /** @type {(error: unknown, reply: unknown) => void} */
    const run = (error, reply) =>
      error || !finish ? callback(error ?? null) : callback(null, finish(reply));
    host.request(tasks.add({ queue: name, callback, run }), request);
  };

/** @type {(name: string, plan: Planner) => Function} */
exports.withPromise =
  (name, plan) =>
  (...values) => {
    const promise = new Promise((resolve, reject) => {
      const { request, finish } = plan(...values);
      /** @type {(error: unknown, reply: unknown) => void} */
      const run = (error, reply) =>
        error ? reject(require("../trace/makers").blame(error, promise)) : resolve(finish?.(reply));
      host.request(tasks.add({ queue: name, run }), { ...request, promised: true });
    });
    return promise;
  };

/** @type {(plan: Planner) => Function} */
exports.synchronous =
  (plan) =>
  (...values) => {
    const { request, finish } = plan(...values);
    const reply = host.request(undefined, request);
    return finish?.(reply);
  };

/** @type {(data: unknown, name: string, encoding?: string) => Uint8Array} */
exports.toBytes = (data, name, encoding = "utf8") => {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (typeof data !== "string") {
    throw errors.invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
  }
  return /^utf-?8$/i.test(encoding)
    ? host.encodeUtf8(data)
    : require("../buffer/buffer").Buffer.from(data, encoding);
};

/** @type {(bytes: Uint8Array, encoding?: string | null) => unknown} */
exports.fromBytes = (bytes, encoding) => {
  if (encoding && /^utf-?8$/i.test(encoding)) return host.decodeUtf8(bytes);
  const buffer = require("../buffer/buffer").Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return encoding ? buffer.toString(encoding) : buffer;
};
