// Mends the built-in functions in which the engine differs from V8. Each loads its code when it is first called.
"use strict";

const host = require("../host");

const TypedArray = Object.getPrototypeOf(Uint8Array);

/** @type {(owner: any, name: string, length: number, file: string) => void} */
function replace(owner, name, length, file) {
  const original = owner[name];
  const { [name]: value } = {
    [name](/** @type {unknown[]} */ ...values) {
      return require(file)[name](this, values, original, owner);
    },
  };
  Object.defineProperty(value, "length", { value: length });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

for (const { prototype } of [Array, TypedArray]) {
  for (const name of ["sort", "toSorted"]) replace(prototype, name, 1, "./sort");
}
for (const { prototype } of [Number, BigInt, Date]) replace(prototype, "toLocaleString", 0, "./locale");
for (const name of ["toLocaleDateString", "toLocaleTimeString"]) replace(Date.prototype, name, 0, "./locale");
for (const name of ["toLocaleLowerCase", "toLocaleUpperCase"]) replace(String.prototype, name, 0, "./locale");
replace(String.prototype, "localeCompare", 1, "./locale");
for (const name of ["toString", "toTimeString"]) replace(Date.prototype, name, 0, "./locale");
replace(Function.prototype, "toString", 0, "./function-text");
const AsyncGenerator = Object.getPrototypeOf(async function* () {});
for (const name of ["next", "return", "throw"])
  replace(AsyncGenerator.prototype, name, 1, "./async-generator");
replace(Array, "fromAsync", 1, "./waiting");
// The engine has none in WebAssembly.
globalThis.Atomics ??= require("../errors/errors").withRefusals(
  /** @type {any} */ ({}),
  "Atomics.",
  "add and compareExchange exchange isLockFree load notify or pause store sub wait xor",
);
replace(Atomics, "wait", 4, "./waiting");
replace(Atomics, "waitAsync", 4, "./waiting");
replace(Reflect.get(globalThis, "AsyncDisposableStack").prototype, "disposeAsync", 0, "./waiting");
replace(Promise, "any", 1, "../errors/engine-messages");
replace(Error, "captureStackTrace", 2, "../errors/stack");

exports.APPROXIMATED =
  "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 pow sin sinh tan tanh".split(
    " ",
  );
if (host.watched) {
  for (const name of exports.APPROXIMATED) replace(Math, name, Reflect.get(Math, name).length, "./numbers");
  replace(Number.prototype, "toString", 1, "./numbers");
}

const lastMatch = {
  get: () => host.differs("reads the last match from `RegExp`", "evloop keeps none"),
  configurable: true,
};
const LAST_MATCH =
  "$1 $2 $3 $4 $5 $6 $7 $8 $9 $& $' $+ $_ $` input lastMatch lastParen leftContext rightContext";
for (const name of LAST_MATCH.split(" ")) Object.defineProperty(RegExp, name, lastMatch);

// The engine keeps calling this, which calls the program's function in turn.
Reflect.set(Error, "prepareStackTrace", host.prepareStack);
Object.defineProperty(Error, "prepareStackTrace", {
  get: () => host.prepareStackOfProgram,
  set(value) {
    host.differs("sets `Error.prepareStackTrace`", "Node's stacks list its own calls too");
    host.prepareStackOfProgram = typeof value === "function" ? value : undefined;
  },
});
