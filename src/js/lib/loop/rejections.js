// Keeps rejected promises until the loop reports them, and emits the events about errors.
"use strict";

const host = require("../host");
const tasks = require("./tasks");

const { isError } = host.engine;

/**
 * @typedef {object} Rejection
 * @property {number} id
 * @property {Promise<unknown>} promise
 * @property {unknown} reason
 * @property {typeof report} [report] Bound to the context of `AsyncLocalStorage`, if there is one.
 * @property {boolean} [handled]
 * @property {boolean} [reported]
 * @property {import("../errors/stack").Site} [site]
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

/** @type {(reason: unknown, promise: Promise<unknown>) => boolean} */
const report = (reason, promise) =>
  Boolean(require("../process/process").emit("unhandledRejection", reason, promise));

/** @type {(promise: Promise<unknown>, reason: unknown, handled: boolean) => void} */
exports.track = (promise, reason, handled) => {
  if (!handled) {
    // An error knows where it was made. Anything else is placed now or never.
    const site = isError(reason) ? undefined : require("../errors/stack").callerSite();
    const rejection = {
      id: tasks.newId(),
      promise,
      reason,
      site,
      report: tasks.bindToContext?.(report, promise),
    };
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
  return (latest.report ?? report)(latest.reason, latest.promise);
};

/** @param {number} id */
exports.emitHandled = (id) => {
  tasks.enterOutside?.();
  return Boolean(require("../process/process").emit("rejectionHandled", take(id).promise));
};

/**
 * A property's value, found without running a getter or a trap.
 * @type {(object: object, key: string) => any}
 */
function peek(object, key) {
  for (; object !== null && !host.isProxy(object); object = Object.getPrototypeOf(object)) {
    const found = Object.getOwnPropertyDescriptor(object, key);
    if (found) return found.value;
  }
  return undefined;
}

/**
 * Words for any value, which like V8's run none of the program's code.
 * @type {(value: any) => string}
 */
function wordsFor(value) {
  if (Object(value) !== value) return String(value);
  if (typeof value === "function") return Function.prototype.toString.call(value);
  if (host.isProxy(value)) return "#<Object>";
  const [toString, maker] = [peek(value, "toString"), peek(value, "constructor")];
  if (toString === Error.prototype.toString)
    return toString.call({ name: peek(value, "name"), message: peek(value, "message") });
  const name = toString === Object.prototype.toString && typeof maker === "function" && peek(maker, "name");
  return name ? `#<${name}>` : Object.prototype.toString.call(value);
}

/** @param {unknown} value */
function isErrorLike(value) {
  try {
    return isError(value) || (typeof value === "object" && value !== null && Object.hasOwn(value, "stack"));
  } catch {
    return false;
  }
}

/** Throws the reason of the rejection that was emitted last, as an error. */
exports.throwUnhandled = () => {
  let error = latest?.reason;
  if (!isErrorLike(error)) {
    const message =
      "This error originated either by throwing inside of an async function without a catch block, or by " +
      `rejecting a promise which was not handled with .catch(). The promise rejected with the reason "${wordsFor(error)}".`;
    error = Object.assign(new Error(message), {
      code: "ERR_UNHANDLED_REJECTION",
      name: "UnhandledPromiseRejection",
    });
  }
  raised = { error, rejection: latest };
  throw error;
};

/** @type {(error: unknown) => Rejection | undefined} */
exports.behind = (error) =>
  raised !== undefined && Object.is(raised.error, error) ? raised.rejection : undefined;

/** @param {unknown} error */
exports.emitUncaught = (error) => {
  const process = require("../process/process");
  const origin = exports.behind(error) ? "unhandledRejection" : "uncaughtException";
  process.emit("uncaughtExceptionMonitor", error, origin);
  return Boolean(process.emit("uncaughtException", error, origin));
};
