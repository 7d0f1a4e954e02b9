// Takes away the built-ins that the profile's Node does not have.
"use strict";

const host = require("../host");

const { getPrototypeOf } = Object;
const global = globalThis;

/** The files of this library use these on every profile, and any method of Node 18. Only the program must miss them. */
const USED_HERE =
  /^(AggregateError|atob|btoa|detached|globalThis|toSorted|toSpliced|toWellFormed|transfer|withResolvers)$/;

const ITERATOR_PROTOTYPE = getPrototypeOf(getPrototypeOf([].values()));

/** As in `Array`, or `Array#` for its prototype. @param {string} name */
function ownerNamed(name) {
  if (name === "Iterator#") return ITERATOR_PROTOTYPE;
  if (name === "TypedArray#") return getPrototypeOf(Uint8Array.prototype);
  return name.endsWith("#") ? global[name.slice(0, -1)]?.prototype : name ? global[name] : global;
}

/** @type {(owner: object, name: string) => void} */
function hideFromProgram(owner, name) {
  const { get, value } = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, {
    get() {
      return require("../errors/stack").isCalledByProgram() ? undefined : get ? get.call(this) : value;
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, configurable: true });
    },
  });
}

for (const line of host.profile.missingBuiltIns) {
  const [ownerName, ...names] = line.split(" ");
  const owner = ownerNamed(ownerName) ?? {};
  for (const name of names) {
    const isUsed = USED_HERE.test(name) || (ownerName !== "" && !host.profile.hasModelledApi);
    if (isUsed && name in owner) hideFromProgram(owner, name);
    else delete owner[name];
  }
}
