"use strict";
// The assert module.

const errors = require("../errors/errors");
const stack = require("../errors/stack");

/** @typedef {string | Error | undefined} Message */
/** @typedef {{ error: unknown } | undefined} Outcome What a function threw, if anything. */

/** @type {(value: unknown) => string} */
const show = (value) => require("../inspect/inspect").inspect(value);

/** @type {(left: unknown, right: unknown, strict: boolean) => boolean} */
const isDeepEqual = (left, right, strict) => require("./deep-equal").isDeepEqual(left, right, strict);

const FALSY = "The expression evaluated to a falsy value";

class AssertionError extends Error {
  /** @param {{ message?: string, actual?: unknown, expected?: unknown, operator?: string }} options */
  constructor({ message, actual, expected, operator }) {
    const custom = message === undefined || message === null ? undefined : String(message);
    super(require("./message").comparisonMessage(operator, actual, expected, custom));
    Object.defineProperty(this, "name", { value: "AssertionError", writable: true, configurable: true });
    this.generatedMessage = !message;
    this.code = "ERR_ASSERTION";
    Object.assign(this, { actual, expected, operator });
    if (require("../host").profile.assertionErrorHasDiff) this.diff = "simple";
    const frames = String(stack.stackOf(this)).match(/(\n {4}at .*)*\n?$/)[0];
    stack.setStack(this, `AssertionError [ERR_ASSERTION]: ${this.message}${frames}`);
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}

/** @type {(operator: string, actual: unknown, expected: unknown, message: Message, fallback?: string) => never} */
function raise(operator, actual, expected, message, fallback) {
  if (message instanceof Error) throw message;
  const error = new AssertionError({ message: message ?? fallback, actual, expected, operator });
  error.generatedMessage = !message;
  if (!message && fallback === FALSY)
    require("../host").differsOnReading(
      error,
      "message",
      "reads the message of a failed `assert.ok`",
      "Node quotes the code in it",
      true,
    );
  throw error;
}

/** @type {(...values: [value?: unknown, message?: Message]) => void} */
function ok(...values) {
  if (values[0]) return;
  const fallback = values.length > 0 ? FALSY : "No value argument passed to `assert.ok()`";
  raise("==", values[0], true, values[1], fallback);
}

/** @type {(operator: string, holds: (actual: any, expected: any) => boolean) => Function} */
const comparison = (operator, holds) => (actual, expected, message) => {
  if (!holds(actual, expected)) raise(operator, actual, expected, message);
};

/** @type {(operator: string, shouldMatch: boolean, complaint: string) => Function} */
const matcher = (operator, shouldMatch, complaint) => (text, pattern, message) => {
  if (!(pattern instanceof RegExp)) throw errors.invalidType("regexp", "an instance of RegExp", pattern);
  if (typeof text === "string" && pattern.test(text) === shouldMatch) return;
  const fallback =
    typeof text === "string"
      ? `The input ${complaint} the regular expression ${pattern}. Input:\n\n${show(text)}\n`
      : `The "string" argument must be of type string. Received type ${typeof text} (${show(text)})`;
  raise(operator, text, pattern, message, fallback);
};

/**
 * Says why an error is not the expected one, or gives undefined if it is.
 * @type {(error: any, expected: RegExp | Function | object) => string | undefined}
 */
function mismatch(error, expected) {
  if (expected instanceof RegExp) {
    if (expected.test(String(error))) return undefined;
    return `The input did not match the regular expression ${expected}. Input:\n\n${show(String(error))}\n`;
  }
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && error instanceof expected) return undefined;
    if (expected === Error || expected.prototype instanceof Error) {
      const start = `The error is expected to be an instance of "${expected.name}". Received`;
      if (!(error instanceof Error)) return `${start} "${show(error)}"`;
      return `${start} "${error.constructor.name}"${error.message && `\n\nError message:\n\n${error.message}`}`;
    }
    const verdict = expected.call({}, error);
    if (verdict === true) return undefined;
    const start = `The ${expected.name && `"${expected.name}" `}validation function is expected to return "true".`;
    return `${start} Received ${show(verdict)}${error instanceof Error ? `\n\nCaught error:\n\n${error}` : ""}`;
  }
  const { comparisonMessage } = require("./message");
  if (Object(error) !== error) return comparisonMessage("deepStrictEqual", error, expected);
  const keys = Object.keys(expected).concat(expected instanceof Error ? ["name", "message"] : []);
  const agrees = (key) =>
    (typeof error[key] === "string" && expected[key] instanceof RegExp && expected[key].test(error[key])) ||
    (key in error && isDeepEqual(error[key], expected[key], true));
  if (keys.every(agrees)) return undefined;
  class Comparison {}
  const [found, wanted] = [new Comparison(), new Comparison()];
  for (const key of keys) {
    if (key in error) found[key] = error[key];
    wanted[key] = agrees(key) ? error[key] : expected[key];
  }
  return comparisonMessage("deepStrictEqual", found, wanted);
}

/** @type {(operator: string, noun: string, outcome: Outcome, expected: any, message: Message) => void} */
function expectFailure(operator, noun, outcome, expected, message) {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (!outcome) {
    const name = expected?.name ? ` (${expected.name})` : "";
    raise(operator, undefined, expected, `Missing expected ${noun}${name}${message ? `: ${message}` : "."}`);
  }
  const complaint = expected && mismatch(outcome.error, expected);
  if (complaint) raise(operator, outcome.error, expected, message, complaint);
}

/** @type {(operator: string, noun: string, outcome: Outcome, expected: any, message: Message) => void} */
function expectSuccess(operator, noun, outcome, expected, message) {
  if (!outcome) return;
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  const { error } = outcome;
  if (expected && mismatch(error, expected)) throw error;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${Object(error).message}"`;
  raise(operator, error, expected, text);
}

/** @type {(action: Function) => Outcome} */
function attempt(action) {
  errors.needFunction(action, "fn");
  try {
    action();
    return undefined;
  } catch (error) {
    return { error };
  }
}

/**
 * With the `await` in its caller, this takes the two promise jobs that Node takes.
 * @type {(action: Function | Promise<unknown>) => Promise<Outcome>}
 */
async function attemptAsync(action) {
  const promise = typeof action === "function" ? action() : action;
  if (typeof promise?.then !== "function") {
    if (promise === action)
      throw errors.invalidType("promiseFn", "of type function or an instance of Promise", action);
    const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${show(promise)}.`;
    throw errors.coded(TypeError, "ERR_INVALID_RETURN_VALUE", message);
  }
  try {
    await promise;
    return undefined;
  } catch (error) {
    return { error };
  }
}

// eslint-disable-next-line eqeqeq
const looselyEqual = (left, right) => left == right || Object.is(left, right);

const methods = {
  AssertionError,
  ok,
  equal: comparison("==", looselyEqual),
  notEqual: comparison("!=", (left, right) => !looselyEqual(left, right)),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", (left, right) => !Object.is(left, right)),
  deepEqual: comparison("deepEqual", (left, right) => isDeepEqual(left, right, false)),
  notDeepEqual: comparison("notDeepEqual", (left, right) => !isDeepEqual(left, right, false)),
  deepStrictEqual: comparison("deepStrictEqual", (left, right) => isDeepEqual(left, right, true)),
  notDeepStrictEqual: comparison("notDeepStrictEqual", (left, right) => !isDeepEqual(left, right, true)),
  match: matcher("match", true, "did not match"),
  doesNotMatch: matcher("doesNotMatch", false, "was expected to not match"),
  throws: (action, /** @type {[any?, any?]} */ ...rest) =>
    expectFailure("throws", "exception", attempt(action), ...rest),
  doesNotThrow: (action, /** @type {[any?, any?]} */ ...rest) =>
    expectSuccess("doesNotThrow", "exception", attempt(action), ...rest),
  rejects: async (action, /** @type {[any?, any?]} */ ...rest) =>
    expectFailure("rejects", "rejection", await attemptAsync(action), ...rest),
  doesNotReject: async (action, /** @type {[any?, any?]} */ ...rest) =>
    expectSuccess("doesNotReject", "rejection", await attemptAsync(action), ...rest),
  fail: (message) => raise("fail", undefined, undefined, message, "Failed"),
  ifError(value) {
    if (value === undefined || value === null) return;
    const text = typeof value.message === "string" ? value.message || value.constructor.name : show(value);
    raise("ifError", value, null, `ifError got unwanted exception: ${text}`);
  },
};

const strict = Object.assign((...values) => ok(...values), methods, {
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
  notDeepEqual: methods.notDeepStrictEqual,
});
strict.strict = strict;
for (const each of [ok, strict]) errors.withRefusals(each, "assert.", "Assert partialDeepStrictEqual");

module.exports = Object.assign(ok, methods, { strict });
