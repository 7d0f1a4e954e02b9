// Finds the native binary, and runs it in this process's place.
"use strict";

const { spawn, spawnSync } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** Undefined if the package has none that runs here, as on another system or beside another C library. */
function findNative() {
  if (process.env.EVLOOP_ENGINE === "wasm") return undefined;
  const file = join(__dirname, "..", "native", `${process.platform}-${process.arch}`, "evloop");
  return spawnSync(file, ["--version"], { stdio: "ignore" }).status === 0 ? file : undefined;
}

/** Gives the exit code, or ends this process by the signal that ended the other. @type {(file: string, words: string[]) => Promise<number>} */
function runNative(file, words) {
  const child = spawn(file, words, { stdio: "inherit" });
  for (const signal of FORWARDED) process.on(signal, () => child.kill(signal));
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("exit", (code, signal) => {
      if (signal) {
        process.removeAllListeners(signal);
        process.kill(process.pid, signal);
      }
      resolve(code ?? 128 + constants.signals[signal]);
    });
  });
}

module.exports = { findNative, runNative };
