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
  return exports.coded(TypeError, "ERR_INVALID_ARG_TYPE", `The ${subject} must be ${expected}. Received ${received(value)}`);
};

/** @type {(value: unknown, name: string) => void} */
exports.needFunction = (value, name) => {
  if (typeof value !== "function") throw exports.invalidType(name, "of type function", value);
};

class AbortError extends Error {}

/** @param {{ reason: unknown }} [signal] */
exports.abortError = (signal) =>
  Object.assign(new AbortError("The operation was aborted", { cause: signal?.reason }), { code: "ABORT_ERR", name: "AbortError" });

/** @type {(code: string, message: string, number?: number) => Error} */
exports.systemError = (code, message, number) => {
  const error = new Error(message);
  if (number === undefined) return Object.assign(error, { code });
  const [, syscall = message.split(" ")[0], path] = /^E[A-Z]+: [^,]*, (\w+)(?: '(.*)')?$/s.exec(message) ?? [];
  const [, address, port] = (path === undefined && / (\S+):(\d+)$/.exec(message)) || [];
  return Object.assign(error, { errno: -number, code, syscall }, path !== undefined && { path }, address && { address, port: Number(port) });
};

/**
 * @template {object} T
 * @param {T} object
 * @param {string} prefix
 * @param {string} names
 */
exports.withRefusals = (object, prefix, names) => {
  for (const name of names.trim().split(/\s+/)) {
    const value = function () {
      host.refuse(prefix + name);
    };
    if (!(name in object)) Object.defineProperty(object, name, { value, writable: true, configurable: true });
  }
  return object;
};

/** @type {(call: string, options: any, names: string) => void} */
exports.refuseOptions = (call, options, names) => {
  const name = names.split(" ").find((each) => options?.[each]);
  if (name) host.refuseWords(`the option \`${name}\` of \`${call}\``);
};
