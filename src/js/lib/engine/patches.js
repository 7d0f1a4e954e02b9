// Notices when the program replaces a built-in function. This library would then call the replacement, and most of
// Node keeps the original. It also notices code that evloop cannot mend.
"use strict";

const host = require("../host");
const stack = require("../errors/stack");

const BUT = "evloop's own modules then call the replacement, which Node's do not";

/** For each built-in that the program has had in hand: its functions, and where that was last. */
const seen = new Map();

/** @param {unknown} value */
const isProgramsOwn = (value) => stack.siteOfFunction(value) !== undefined;

/** @type {(owner: any) => string | undefined} */
function nameOf(owner) {
  const maker = typeof owner === "function" && owner !== Function.prototype ? owner : owner?.constructor;
  if (typeof maker !== "function" || isProgramsOwn(maker) || stack.isOwnFunction(maker)) return undefined;
  return owner === maker
    ? maker.name
    : owner === maker.prototype
      ? `${maker.name}.prototype`
      : owner[Symbol.toStringTag];
}

/** @type {(owner: object) => void} */
function check(owner) {
  const { name, members, offset } = seen.get(owner);
  for (const key of Reflect.ownKeys(members)) {
    const [before, now] = [members[key].value, Reflect.getOwnPropertyDescriptor(owner, key)?.value];
    // Programs often stand in for this one, and the library never calls it.
    if (typeof before !== "function" || now === before || key === "random" || stack.isOwnFunction(now))
      continue;
    members[key].value = undefined;
    host.noteCaveat(`replaces \`${name}.${String(key)}\``, BUT, stack.siteAt(offset), false);
  }
}

/** @type {<T>(owner: T, offset: number) => T} */
exports.mayPatch = (owner, offset) => {
  if (seen.has(owner)) check(Object(owner));
  const name = seen.get(owner)?.name ?? nameOf(owner);
  const members = seen.get(owner)?.members ?? (name && Object.getOwnPropertyDescriptors(owner));
  if (name) seen.set(owner, { name, members, offset });
  return owner;
};

exports.checkAll = () => seen.forEach((_, owner) => check(owner));

/** @type {<T>(value: T, offset: number) => T} */
exports.replaceGlobal = (value, offset) => {
  host.noteCaveat("replaces a global of the language", BUT, stack.siteAt(offset), false);
  return value;
};

/** @type {<T>(code: T, offset: number) => T} */
exports.compile = (code, offset) => {
  const needsMending = /\b(await|continue|import|prototype|using|yield)\b/;
  const text = Array.isArray(code) ? code.at(-1) : code;
  const isUnsure =
    typeof text === "string"
      ? needsMending.test(text) || !host.profile.hasModelledApi
      : code === globalThis.eval;
  if (isUnsure) {
    const but = "evloop cannot mend the engine's differences from Node in such code";
    host.noteCaveat("makes code from text", but, stack.siteAt(offset), false);
  }
  return code;
};

/** @type {<T>(resource: T, offset: number) => T} */
exports.awaitUsing = (resource, offset) => {
  host.noteCaveat(
    "has an `await using`",
    "Node may take other promise jobs to dispose",
    stack.siteAt(offset),
    false,
  );
  return resource;
};
