// Keeps rejected promises until the loop reports them, and emits the events about errors.
"use strict";

const host = require("./host");
const tasks = require("./tasks");

/**
 * @typedef {object} Rejection
 * @property {number} id
 * @property {Promise<unknown>} promise
 * @property {unknown} reason
 * @property {boolean} [handled]
 * @property {boolean} [reported]
 * @property {import("./stack").Site} [site]
 */

/** @type {WeakMap<Promise<unknown>, Rejection>} */
const byPromise = new WeakMap();
/** @type {Map<number, Rejection>} */
const waiting = new Map();
/** Those that the loop has found unhandled and is about to report. */
const doomed = new Set();
/** @type {Rejection | undefined} */
let latest;
/** @type {{ error: unknown, rejection: Rejection | undefined } | undefined} */
let raised;

/** @type {(promise: Promise<unknown>, reason: unknown, handled: boolean) => void} */
exports.track = (promise, reason, handled) => {
  if (!handled) {
    // An error knows where it was made. Anything else is placed now or never.
    const site = reason instanceof Error ? undefined : require("./stack").callerSite();
    const rejection = { id: tasks.newId(), promise, reason, site };
    byPromise.set(promise, rejection);
    waiting.set(rejection.id, rejection);
    return host.rejected(rejection.id);
  }
  const rejection = byPromise.get(promise);
  if (rejection === undefined || rejection.handled) return;
  rejection.handled = true;
  if (rejection.reported) waiting.set(rejection.id, rejection);
  else if (!doomed.has(rejection)) waiting.delete(rejection.id);
  host.handled(rejection.id, rejection.reported === true);
};

/** @param {number} id */
exports.isHandled = (id) => {
  const rejection = waiting.get(id);
  if (rejection === undefined || rejection.handled) return true;
  doomed.add(rejection);
  return false;
};

/** @param {number} id */
function take(id) {
  const rejection = /** @type {Rejection} */ (waiting.get(id));
  waiting.delete(id);
  doomed.delete(rejection);
  return rejection;
}

/** @param {number} id */
exports.emitUnhandled = (id) => {
  latest = take(id);
  latest.reported = true;
  return require("./process").emit("unhandledRejection", latest.reason, latest.promise);
};

/** @param {number} id */
exports.emitHandled = (id) => require("./process").emit("rejectionHandled", take(id).promise);

/** Throws the reason of the rejection that was emitted last, as an error. */
exports.throwUnhandled = () => {
  let error = latest?.reason;
  if (!(error instanceof Error)) {
    const isObject = typeof error === "object" && error !== null;
    const shown = Array.isArray(error)
      ? "[object Array]"
      : isObject
        ? `#<${error.constructor?.name ?? "Object"}>`
        : String(error);
    const message =
      "This error originated either by throwing inside of an async function without a catch block, or by " +
      `rejecting a promise which was not handled with .catch(). The promise rejected with the reason "${shown}".`;
    error = Object.assign(new Error(message), {
      code: "ERR_UNHANDLED_REJECTION",
      name: "UnhandledPromiseRejection",
    });
  }
  raised = { error, rejection: latest };
  throw error;
};

/** @type {(error: unknown) => Rejection | undefined} */
exports.behind = (error) => (raised !== undefined && raised.error === error ? raised.rejection : undefined);

/** @param {unknown} error */
exports.emitUncaught = (error) => {
  const process = require("./process");
  const origin = exports.behind(error) ? "unhandledRejection" : "uncaughtException";
  process.emit("uncaughtExceptionMonitor", error, origin);
  return process.emit("uncaughtException", error, origin);
};
