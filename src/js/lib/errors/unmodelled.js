// Globals of Node's that are refused by name, wholly or but for what libraries ask in order to detect Node.
"use strict";

const host = require("../host");
const errors = require("./errors");

const partial = {
  __proto__: null,
  crypto: () =>
    errors.withRefusals(
      { randomUUID: require("../util/crypto").randomUUID },
      "crypto.",
      "getRandomValues subtle",
    ),
  navigator: () =>
    errors.withRefusedValues(
      { userAgent: `Node.js/${host.profile.major}` },
      "navigator.",
      "hardwareConcurrency language languages locks platform",
    ),
};

/** @type {(name: string) => unknown} */
exports.globalNamed = (name) => partial[name]?.() ?? errors.standIn(name);
