// Errors with Node's codes, and refusals of what is not modelled.
"use strict";

const host = require("../host");

/** @type {(Kind: ErrorConstructor, code: string, message: string) => Error & { code: string }} */
exports.coded = (Kind, code, message) => Object.assign(new Kind(message), { code });

/** @param {any} value */
function received(value) {
  if (value === undefined || value === null) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return `an instance of ${value.constructor?.name ?? "Object"}`;
  const shown = typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type ${typeof value} (${require("../inspect/inspect").inspect(shown)})`;
}

/** @type {(name: string, expected: string, value: unknown) => Error} */
exports.invalidType = (name, expected, value) => {
  const subject = `"${name}" ${name.includes(".") ? "property" : "argument"}`;
  return exports.coded(
    TypeError,
    "ERR_INVALID_ARG_TYPE",
    `The ${subject} must be ${expected}. Received ${received(value)}`,
  );
};

/** @type {(value: unknown, name: string) => void} */
exports.needFunction = (value, name) => {
  if (typeof value !== "function") throw exports.invalidType(name, "of type function", value);
};

/** @type {(value: unknown, name: string, type: string) => void} */
exports.needType = (value, name, type) => {
  if (typeof value !== type) throw exports.invalidType(name, `of type ${type}`, value);
};

/** @type {(value: unknown, name: string) => void} */
exports.needObject = (value, name) => {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    throw exports.invalidType(name, "of type object", value);
};

/** @type {(signal: unknown, name: string) => void} */
exports.needSignal = (signal, name) => {
  if (typeof signal !== "object" || signal === null || !("aborted" in signal))
    throw exports.invalidType(name, "an instance of AbortSignal", signal);
};

/** @type {(name: string, range: string, value: unknown) => Error} */
exports.outOfRange = (name, range, value) =>
  exports.coded(
    RangeError,
    "ERR_OUT_OF_RANGE",
    `The value of "${name}" is out of range. It must be ${range}. Received ${value}`,
  );

/** @type {(value: any, name: string, least?: number, most?: number) => number} */
exports.needInteger = (value, name, least = 0, most = Number.MAX_SAFE_INTEGER) => {
  exports.needType(value, name, "number");
  if (!Number.isInteger(value)) throw exports.outOfRange(name, "an integer", value);
  if (value < least || value > most) throw exports.outOfRange(name, `>= ${least} && <= ${most}`, value);
  return value;
};

/** @type {(name: string, value: unknown, reason?: string, Kind?: ErrorConstructor) => Error} */
exports.invalidValue = (name, value, reason = "is invalid", Kind = TypeError) =>
  exports.coded(
    Kind,
    "ERR_INVALID_ARG_VALUE",
    `The argument '${name}' ${reason}. Received ${require("../inspect/inspect").inspect(value)}`,
  );

class AbortError extends Error {}

/** @param {{ reason: unknown }} [signal] */
exports.abortError = (signal) =>
  Object.assign(new AbortError("The operation was aborted", { cause: signal?.reason }), {
    code: "ABORT_ERR",
    name: "AbortError",
  });

/** @type {(message: string, fields: Record<string, unknown>) => Error} */
exports.systemError = (message, fields) => {
  // A simulated run gives this error for what it will not open.
  if (host.isSimulated && fields.code === "ENOTSUP" && fields.syscall === "open")
    host.refuseWords(`the device or pipe \`${fields.path}\``);
  return Object.assign(new Error(message), fields);
};

/** Of a write to a standard stream whose reader has gone. */
exports.EPIPE = { errno: -32, code: "EPIPE", syscall: "write" };

/** The last names of what is refused and is no function. */
const OBJECTS =
  `allowedNodeEnvironmentFlags asyncWrapProviders builtinModules config constants features finalization
  globalPaths locks moduleLoadList report sessionStorage subtle webcrypto win32`.split(/\s+/);

/**
 * Stands for a function, class or object. A program may find that it exists, but any use is refused.
 * @type {(name: string) => any}
 */
exports.standIn = (name) => {
  function refuse() {
    return host.refuse(name);
  }
  /** @type {(target: any, key: string | symbol) => unknown} */
  const get = (target, key) =>
    typeof key === "symbol" || key in target || key === "then" ? target[key] : refuse();
  if (OBJECTS.includes(name.split(".").at(-1))) return new Proxy({}, { get, has: refuse, ownKeys: refuse });
  return new Proxy(
    function () {
      refuse();
    },
    { get },
  );
};

/** @type {<T extends object>(object: T, prefix: string, names: string) => T} */
exports.withRefusals = (object, prefix, names) => {
  for (const name of names.trim().split(/\s+/)) {
    if (name in Object(object)) continue;
    Object.defineProperty(object, name, {
      value: exports.standIn(prefix + name),
      writable: true,
      configurable: true,
    });
  }
  return object;
};

/** The getters that refuse, which whoever copies an object's members must leave alone. */
exports.refusingGetters = new WeakSet();

/**
 * For plain values, where reading is already the use.
 * @type {<T extends object>(object: T, prefix: string, names: string) => T}
 */
exports.withRefusedValues = (object, prefix, names) => {
  for (const name of names.trim().split(/\s+/)) {
    if (name in Object(object)) continue;
    const refuse = () => host.refuse(prefix + name);
    exports.refusingGetters.add(refuse);
    Object.defineProperty(object, name, { get: refuse, set: refuse, configurable: true });
  }
  return object;
};

/** @type {(call: string, options: any, names: string) => void} */
exports.refuseOptions = (call, options, names) => {
  const name = names.split(" ").find((each) => options?.[each]);
  if (name) host.refuseWords(`the option \`${name}\` of \`${call}\``);
};
