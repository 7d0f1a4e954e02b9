#!/usr/bin/env node
// The command: native where the package has a binary that runs, and WebAssembly elsewhere.
"use strict";

const { join } = require("node:path");
const { findNative, runNative } = require("../lib/native.js");

const SITE = join(__dirname, "..", "site");
const ENGINE = join(__dirname, "..", "evloop.wasm");
const REFUSED = 2;

/** @param {string[]} words */
async function main(words) {
  if (words[0] === "playground" && !words.includes("--help") && !words.includes("-h")) {
    await require("../lib/serve.js").playground(SITE, words.slice(1));
    return 0;
  }
  const native = findNative();
  return native ? runNative(native, words) : require("../lib/wasm.js").runInWasm(ENGINE, words);
}

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = REFUSED;
  },
);
