// Errors with Node's codes, and refusals of what is not modelled.
"use strict";

const host = require("./host");

/** @type {(Kind: ErrorConstructor, code: string, message: string) => Error & { code: string }} */
exports.coded = (Kind, code, message) => Object.assign(new Kind(message), { code });

/** @param {any} value */
function received(value) {
  if (value === undefined || value === null) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return `an instance of ${value.constructor?.name ?? "Object"}`;
  const shown = typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type ${typeof value} (${require("./inspect").inspect(shown)})`;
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

class AbortError extends Error {}

/** @param {{ reason: unknown }} [signal] */
exports.abortError = (signal) =>
  Object.assign(new AbortError("The operation was aborted", { cause: signal?.reason }), {
    code: "ABORT_ERR",
    name: "AbortError",
  });

/** @type {(code: string, message: string, number?: number) => Error} */
exports.systemError = (code, message, number) => {
  const error = new Error(message);
  if (number === undefined) return Object.assign(error, { code });
  const [, syscall = message.split(" ")[0], path] =
    /^E[A-Z]+: [^,]*, (\w+)(?: '(.*)')?$/s.exec(message) ?? [];
  const [, address, port] = (path === undefined && / (\S+):(\d+)$/.exec(message)) || [];
  return Object.assign(
    error,
    { errno: -number, code, syscall },
    path !== undefined && { path },
    address && { address, port: Number(port) },
  );
};

/**
 * Stands for a function, class or object. A program may find that it exists, but any use is refused.
 * @type {(name: string) => any}
 */
exports.standIn = (name) =>
  new Proxy(
    function () {
      host.refuse(name);
    },
    {
      get: (target, key) =>
        typeof key === "symbol" || key in target || key === "then" ? target[key] : host.refuse(name),
    },
  );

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
