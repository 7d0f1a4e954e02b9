// The members of `process` that take more than a line.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const process = require("./process");

/** @param {[number, number]} [earlier] */
exports.hrtime = (earlier = [0, 0]) => {
  if (!Array.isArray(earlier)) throw errors.invalidType("time", "an instance of Array", earlier);
  if (earlier.length !== 2) throw errors.outOfRange("time", "2", earlier.length);
  const nanoseconds = Math.round(host.now() * 1e6) - (earlier[0] * 1e9 + earlier[1]);
  return [Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
};

/** @param {any} code */
exports.setExitCode = (code) => {
  if (code === undefined || code === null) return host.setExitCode(undefined);
  const number = typeof code === "string" && code !== "" && !Number.isNaN(Number(code)) ? Number(code) : code;
  if (host.profile.checksExitCode) errors.needInteger(number, "code", Number.MIN_SAFE_INTEGER);
  host.setExitCode(number | 0);
};

/** @param {unknown[]} values */
exports.exit = (...values) => {
  if (host.profile.checksExitCode ? values.length > 0 : values[0] || values[0] === 0)
    exports.setExitCode(values[0]);
  host.exit();
};

/** @type {(warning: string | Error, type?: any, code?: any) => void} */
exports.emitWarning = (warning, type, code) => {
  let detail;
  if (typeof type === "object" && type !== null && !Array.isArray(type)) {
    [type, code, detail] = [type.type || undefined, type.code, type.detail];
  } else if (typeof type === "function") type = code = undefined;
  if (typeof code === "function") code = undefined;
  if (type !== undefined) errors.needType(type, "type", "string");
  if (code !== undefined) errors.needType(code, "code", "string");
  if (typeof warning !== "string" && !(warning instanceof Error))
    throw errors.invalidType("warning", "of type string or an instance of Error", warning);
  const extras = { ...(code !== undefined && { code }), ...(typeof detail === "string" && { detail }) };
  const error =
    warning instanceof Error
      ? warning
      : Object.assign(new Error(warning), { name: type || "Warning" }, extras);
  if (error.name === "DeprecationWarning" && process.noDeprecation) return;
  const warn = () => {
    host.printError(`${error.name}: ${error.message}\n`);
    process.emit("warning", error);
  };
  process.nextTick(require("../loop/tasks").titled("emitting a warning", warn));
};

/** @param {string} name */
exports.getBuiltinModule = (name) => {
  errors.needType(name, "id", "string");
  const modules = require("../modules/commonjs");
  return modules.isBuiltin(name) ? modules.load(modules.resolve("", name, false)) : undefined;
};

/** @type {(variables: object, name: any, value: unknown) => boolean} */
const setVariable = (variables, name, value) => name === "" || Reflect.set(variables, `${name}`, `${value}`);

/** @type {ProxyHandler<object>} */
exports.environmentTraps = {
  set: setVariable,
  defineProperty(variables, name, { value, writable, enumerable, configurable }) {
    if (writable && enumerable && configurable) return setVariable(variables, name, value);
    const message = "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
    throw errors.coded(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", message);
  },
};
