// Performs one command in WebAssembly. That takes a worker, whose stack can be as large as a deep program needs.
"use strict";

const { readFileSync } = require("node:fs");
const { isatty } = require("node:tty");
const { Worker, workerData } = require("node:worker_threads");
const { Engine } = require("./engine.js");
const { nodeSystem } = require("./system.js");

/** Well above what the engine's own limits allow a program, so that those are reached first. */
const STACK_MB = 256;
const USUAL_COLUMNS = 100;

/** Gives the exit code. @type {(engineFile: string, words: string[]) => Promise<number>} */
function runInWasm(engineFile, words) {
  const columns = [
    isatty(0) ? USUAL_COLUMNS : null,
    ...["stdout", "stderr"].map((name, i) => (isatty(i + 1) ? process[name].columns || USUAL_COLUMNS : null)),
  ];
  const worker = new Worker(__filename, {
    workerData: { engineFile, words, columns },
    resourceLimits: { stackSizeMb: STACK_MB },
    // It writes to the descriptors itself.
    stdout: true,
    stderr: true,
  });
  return new Promise((resolve, reject) => worker.on("exit", resolve).on("error", reject));
}

if (require.main === module) {
  const { engineFile, words, columns } = workerData;
  process.exitCode = new Engine(new WebAssembly.Module(readFileSync(engineFile))).run(
    nodeSystem(words, columns),
  );
}

module.exports = { runInWasm };
