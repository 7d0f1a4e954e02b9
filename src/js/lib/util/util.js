"use strict";
// The util module.

const errors = require("../errors/errors");
const process = require("../process/process");
const { Promise } = require("../host").engine;

const CUSTOM = Symbol.for("nodejs.util.promisify.custom");
const warnedCodes = new Set();

/** @type {(original: Function) => Function} */
function promisify(original) {
  errors.needFunction(original, "original");
  const markAsDone = (result) => Object.defineProperty(result, CUSTOM, { value: result, configurable: true });
  if (original[CUSTOM]) {
    errors.needFunction(original[CUSTOM], "util.promisify.custom");
    return markAsDone(original[CUSTOM]);
  }
  function promisified(...values) {
    return new Promise((resolve, reject) => {
      const result = original.call(this, ...values, (error, value) =>
        error ? reject(error) : resolve(value),
      );
      if (result instanceof Promise && require("../host").profile.promisifyWarnsOfPromise) {
        const message = "Calling promisify on a function that returns a Promise is likely a mistake.";
        process.emitWarning(message, "DeprecationWarning", "DEP0174");
      }
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return markAsDone(copyProperties(original, promisified));
}
promisify.custom = CUSTOM;

/** @type {(from: Function, to: Function) => Function} */
function copyProperties(from, to) {
  const descriptors = Object.getOwnPropertyDescriptors(from);
  delete descriptors.prototype;
  return Object.defineProperties(to, descriptors);
}

/** @type {(original: Function) => Function} */
function callbackify(original) {
  errors.needFunction(original, "original");
  const falsy = (reason) =>
    Object.assign(errors.coded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), {
      reason,
    });
  function callbackified(...values) {
    errors.needFunction(values.at(-1), "last argument");
    const callback = require("../loop/tasks").titled(
      "the callback of `callbackify`",
      values.pop().bind(this),
    );
    original.apply(this, values).then(
      (value) => process.nextTick(callback, null, value),
      (reason) => process.nextTick(callback, reason || falsy(reason)),
    );
  }
  return Object.defineProperties(copyProperties(original, callbackified), {
    name: { value: `${original.name}Callbackified` },
    length: { value: original.length + 1 },
  });
}

/** @type {(child: Function, parent: Function) => void} */
function inherits(child, parent) {
  errors.needFunction(child, "ctor");
  errors.needFunction(parent, "superCtor");
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @type {(original: Function, message: string, code?: string) => Function} */
function deprecate(original, message, code) {
  let hasWarned = false;
  function deprecated(...values) {
    if (!hasWarned && !warnedCodes.has(code) && !process.noDeprecation) {
      hasWarned = true;
      if (code !== undefined) warnedCodes.add(code);
      process.emitWarning(message, "DeprecationWarning", code);
    }
    return new.target ? Reflect.construct(original, values, new.target) : original.apply(this, values);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @type {(section: string) => Function} */
function debuglog(section) {
  if (process.env?.NODE_DEBUG) require("../host").refuse(`util.debuglog("${section}") with NODE_DEBUG`);
  return Object.assign(() => {}, { enabled: false });
}

const util = {
  callbackify,
  debuglog,
  deprecate,
  format: (...values) => require("../inspect/format").format(...values),
  formatWithOptions: (options, ...values) =>
    require("../inspect/format").formatWithOptions(options, ...values),
  inherits,
  isArray: Array.isArray,
  isDeepStrictEqual: (left, right) => require("../assert/deep-equal").isDeepEqual(left, right, true),
  promisify,
  stripVTControlCharacters: (text) => require("../inspect/text-width").stripEscapes(text),
};

for (const [name, load] of Object.entries({
  inspect: () => require("../inspect/inspect").inspect,
  types: () => require("./types"),
  TextDecoder: () => require("../buffer/text").TextDecoder,
  TextEncoder: () => require("../buffer/text").TextEncoder,
})) {
  const set = (value) => Object.defineProperty(util, name, { value, writable: true });
  Object.defineProperty(util, name, { configurable: true, enumerable: true, get: load, set });
}

if (require("../host").profile.hasStyleText)
  util.styleText = (/** @type {[any, any]} */ ...values) => require("./style-text").styleText(...values);

module.exports = errors.withRefusals(
  util,
  "util.",
  "aborted diff getCallSites getSystemErrorMap getSystemErrorMessage getSystemErrorName MIMEParams MIMEType " +
    "parseArgs parseEnv toUSVString transferableAbortController transferableAbortSignal " +
    "convertProcessSignalToExitCode debounce debug markPromiseAsHandled setTraceSigInt throttle",
);
