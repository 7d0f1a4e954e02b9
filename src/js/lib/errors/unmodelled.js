// Globals of Node's that are refused by name, wholly or but for what libraries ask in order to detect Node.
"use strict";

const host = require("../host");
const errors = require("./errors");

/** @param {string} name */
const namespace = (name) =>
  new Proxy(
    {},
    { get: (_, key) => (typeof key === "symbol" || key === "then" ? undefined : host.refuse(name)) },
  );

const partial = {
  __proto__: null,
  crypto: () =>
    errors.withRefusals(
      { randomUUID: require("../util/crypto").randomUUID },
      "crypto.",
      "getRandomValues subtle",
    ),
  Intl: () => namespace("Intl"),
  WebAssembly: () => namespace("WebAssembly"),
  // Node has it only with a flag.
  localStorage: () => undefined,
  navigator: () =>
    errors.withRefusedValues(
      { userAgent: `Node.js/${host.profile.major}` },
      "navigator.",
      "hardwareConcurrency language languages locks platform",
    ),
};

/** @type {(name: string) => unknown} */
exports.globalNamed = (name) => (name in partial ? partial[name]() : errors.standIn(name));
