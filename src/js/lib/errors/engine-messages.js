// Gives the engine's commonest errors the words that V8 has for them, since programs print them.
"use strict";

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
  ["TypeError", /^circular reference$/, "Converting circular structure to JSON"],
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

/** @type {(error: any, calls: any[]) => void} */
exports.reword = (error, calls) => {
  const message = Object.getOwnPropertyDescriptor(error, "message")?.value;
  if (typeof message !== "string") return;
  const wording = WORDINGS.find(([name, engine]) => engine.test(message) && error.name === name);
  if (wording) return void (error.message = message.replace(wording[1], wording[2]));
  const name = /^'([\w$]+)' is read-only$/.exec(message)?.[1];
  const thrower = name && calls[0]?.getFunction();
  if (typeof thrower === "function" && assignsVariable(name, Function.prototype.toString.call(thrower))) {
    error.message = "Assignment to constant variable.";
  }
};

/**
 * `Promise.any` makes its error with no message and no stack, so it is worded as it passes to `reject`.
 * @type {(engineAny: Function, Kind: any, items: unknown) => Promise<unknown>}
 */
exports.any = (engineAny, Kind, items) => {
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
