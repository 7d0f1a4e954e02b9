// Gives the engine's commonest errors the words that V8 has for them, and notices when the program reads another.
"use strict";

const host = require("../host");

/** @typedef {import("./stack").Site} Site */

const KINDS = [TypeError, RangeError, ReferenceError, SyntaxError, URIError].map((Kind) => Kind.prototype);

/** @type {[name: string, engine: RegExp, v8: string][]} */
const WORDINGS = [
  [
    "TypeError",
    /^cannot read property '(.*)' of (undefined|null)$/s,
    "Cannot read properties of $2 (reading '$1')",
  ],
  [
    "TypeError",
    /^cannot set property '(.*)' of (undefined|null)$/s,
    "Cannot set properties of $2 (setting '$1')",
  ],
  ["TypeError", /^promise self resolution$/, "Chaining cycle detected for promise #<Promise>"],
  ["ReferenceError", /^(\S+) is not defined$/, "$&"],
  ["RangeError", /^Maximum call stack size exceeded$/, "$&"],
  ["TypeError", /^Iterator result .* is not an object$/, "$&"],
  ["TypeError", /^empty array$/, "Reduce of empty array with no initial value"],
  ["RangeError", /^invalid array length$/, "Invalid array length"],
  [
    "ReferenceError",
    /^(?:this|<this>) is not initialized$/,
    "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
  ],
  ["ReferenceError", /^(\S+) is not initialized$/, "Cannot access '$1' before initialization"],
];

/**
 * The engine has one message for a constant and for a frozen property. Only the code tells them apart.
 * @type {(name: string, code: string) => boolean}
 */
function assignsVariable(name, code) {
  const assignment = String.raw`${name.replaceAll("$", "\\$")}\s*(?:\+\+|--|(?:[-+*/%&|^?]{1,2}|<<|>>>?)?=(?![=>]))`;
  const has = (/** @type {string} */ before) => new RegExp(before + assignment).test(code);
  return has(String.raw`(?<![\w$.]|(?:const|let|var)\s+)`) && !has(String.raw`\.`);
}

/**
 * V8's words, and whether they are surely and wholly those.
 * @type {(name: string, message: string, calls: any[], site?: Site) => [string, boolean]}
 */
function wordsFor(name, message, calls, site) {
  const wording = WORDINGS.find(([kind, engine]) => kind === name && engine.test(message));
  if (wording) return [message.replace(wording[1], wording[2]), !message.includes("'Symbol.")];
  if (message === "circular reference") return ["Converting circular structure to JSON", false];
  if (/^not a (function|constructor)$/.test(message) && site && site[4] === undefined) {
    site[4] = "";
    // In `f(g(x))` the engine has one place for both calls.
    const callees = host
      .calleesAt(site)
      .filter((/** @type {string} */ each) => !/^console\.(log|error)$/.test(each));
    const callee = callees[0]?.replace(/^new |\s+/g, "");
    if (/^[\w$]+(\??\.[\w$]+)*$/.test(callee ?? ""))
      return [
        `${callee} is not a ${callees[0].startsWith("new ") ? "constructor" : "function"}`,
        callees.length === 1,
      ];
  }
  const variable = /^'([\w$]+)' is read-only$/.exec(message)?.[1];
  const thrower = variable && calls[0]?.getFunction();
  const isConstant = typeof thrower === "function" && assignsVariable(variable, host.textOfFunction(thrower));
  return isConstant ? ["Assignment to constant variable.", true] : [message, false];
}

/** Whether the program or this library has chosen its message. @type {(error: any, site?: Site) => boolean} */
const isDeliberate = (error, site) =>
  Object.hasOwn(error, "code") ||
  (site !== undefined &&
    site[4] === undefined &&
    host
      .calleesAt(site)
      .some((/** @type {string} */ callee) => callee.replace("new ", "") === error.constructor.name));

/**
 * Gives what is left to do once the error has its stack.
 * @type {(error: any, calls: any[], site?: Site) => (() => void) | undefined}
 */
exports.reword = (error, calls, site) => {
  const given = Object.getOwnPropertyDescriptor(error, "message")?.value;
  if (typeof given !== "string" || !KINDS.includes(Object.getPrototypeOf(error))) return undefined;
  if (given.startsWith("too many arguments"))
    host.differs("makes a call with more than 65,535 arguments", "Node takes more", site);
  if (given === "not a constructor")
    host.differs("uses `new` on what is no constructor here", "more of Node's functions are", site);
  const [message, isSure] = wordsFor(error.name, given, calls, site);
  error.message = message;
  if (!host.watched || (isSure && host.profile.hasModelledApi)) return undefined;
  const get = () => {
    const does = `${host.isLogging ? "shows" : "reads"} the message of a \`${error.name}\``;
    if (!isDeliberate(error, site)) host.differs(does, "Node words it differently", site);
    return message;
  };
  const set = (/** @type {unknown} */ value) =>
    Reflect.defineProperty(error, "message", { value, writable: true, configurable: true });
  return () => Object.defineProperty(error, "message", { get, set });
};

/**
 * If a call has resolved a promise with itself, the engine has made an error without asking for its stack.
 * @type {<T>(result: T, given: unknown) => T}
 */
exports.mayResolve = (result, given) => {
  const [state, error] = require("../util/types").isPromise(given) ? host.inspectPromise(given) : [];
  const isUnworded = state === "rejected" && host.engine.isError(error) && !Object.hasOwn(error, "stack");
  if (isUnworded) require("./stack").prepare(error, require("./stack").currentCalls(), false);
  return result;
};

/**
 * `Promise.any` makes its error with no message and no stack, so it is worded as it passes to `reject`.
 * @type {(Kind: any, values: unknown[], engineAny: Function) => Promise<unknown>}
 */
exports.any = (Kind, [items], engineAny) => {
  /** @param {Function} executor */
  function Wording(executor) {
    return new Kind((/** @type {Function} */ resolve, /** @type {Function} */ reject) =>
      executor(resolve, (/** @type {unknown} */ error) => {
        if (error instanceof AggregateError && !Object.hasOwn(error, "message")) {
          Object.defineProperty(error, "message", {
            value: "All promises were rejected",
            writable: true,
            configurable: true,
          });
        }
        reject(error);
      }),
    );
  }
  Wording.resolve = (/** @type {unknown} */ value) => Kind.resolve(value);
  return engineAny.call(Wording, items);
};
