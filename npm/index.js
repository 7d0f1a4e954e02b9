// The API that `index.d.ts` describes. Each call is a process of its own, so a runaway program cannot harm a test.
"use strict";

const { execFile } = require("node:child_process");
const { join } = require("node:path");
const { fileURLToPath } = require("node:url");
const { findNative } = require("./lib/native.js");

/** @typedef {import("./index.js").Program} Program */

const FLAGS = {
  node: "--node",
  threads: "--threads",
  schedule: "--schedule",
  seed: "--seed",
  timeLimit: "--time-limit",
  maxStall: "--max-stall",
};
const FLAGS_OF_A_HUNT = {
  test: "--test",
  error: "--error",
  first: "--first",
  schedule: "--schedule",
  baseline: "--baseline",
  reset: "--reset",
  runs: "--runs",
  timeLimit: "--time-limit",
  seed: "--seed",
  maxStall: "--max-stall",
  causes: "--causes",
  jobs: "--jobs",
  sameOutput: "--same-output",
  junit: "--junit",
  html: "--html",
};
/** No paragraph of `why` is wrapped. */
const COLUMNS = "1000000";

class EvloopError extends Error {
  name = "EvloopError";
}

/** @type {string[] | undefined} */
let launcher;

/** @type {(known: Record<string, string>, settings: object) => string[]} */
function flagsOf(known, settings) {
  return Object.entries(settings).flatMap(([name, value]) => {
    if (!Object.hasOwn(known, name)) throw new TypeError(`There is no option "${name}"`);
    if (value === undefined || value === false) return [];
    return value === true ? known[name] : `${known[name]}=${value}`;
  });
}

/** The flags, the operand and the standard input that give the command a program. @param {Program} program */
function inputOf(program) {
  if (program instanceof URL) return inputOf(fileURLToPath(program));
  if (typeof program === "string") return { flags: [], file: program.replace(/^-/, "./-"), text: "" };
  if (typeof program?.text !== "string")
    throw new TypeError("A program is a path, a file URL or { text, lang }");
  return { flags: [`--lang=${program.lang ?? "js"}`], file: "-", text: program.text };
}

/**
 * Gives standard output and the exit code. An abort of `stop` sends SIGTERM, and still waits for the report.
 * @type {(words: string[], options: any, text?: string) => Promise<{ stdout: string, exit: number }>}
 */
function launch(words, { cwd, env, signal, stop }, text = "") {
  launcher ??= [findNative()].flatMap(
    (native) => native ?? [process.execPath, join(__dirname, "bin", "evloop.js")],
  );
  return new Promise((resolve, reject) => {
    const terminate = () => child.kill();
    const child = execFile(
      launcher[0],
      [...launcher.slice(1), ...words],
      { cwd, env, signal, maxBuffer: Infinity },
      (error, stdout, stderr) => {
        stop?.removeEventListener("abort", terminate);
        const exit = error ? error.code : 0;
        // Only a wrong call has no report. Any other says what has failed, or why the program was stopped.
        if (typeof exit !== "number") reject(error);
        else if (exit === 0 || (exit !== 2 && stdout)) resolve({ stdout, exit });
        else reject(new EvloopError(stderr.trimEnd()));
      },
    );
    stop?.addEventListener("abort", terminate);
    // A command that is refused reads nothing, and its exit code says so.
    child.stdin.on("error", () => {}).end(text);
  });
}

/** Gives standard output. @type {(command: string[], program: Program, options: any, operands?: string[]) => Promise<string>} */
async function perform(command, program, { cwd, signal, ...settings }, operands = []) {
  const { flags, file, text } = inputOf(program);
  // Only `why` has more operands. For the others, what follows `--` would be a command to run.
  const rest = operands.length > 0 ? ["--", ...operands] : [];
  const words = [...command, ...flags, ...flagsOf(FLAGS, settings), file, ...rest];
  return (await launch(words, { cwd, signal, env: { ...process.env, COLUMNS, NO_COLOR: "1" } }, text)).stdout;
}

/** @type {typeof import("./index.js").hunt} */
async function hunt(command, { cwd, env = process.env, signal, ...settings } = {}) {
  if (!Array.isArray(command) || command.length === 0)
    throw new TypeError('A command is a list of words, such as ["npm", "test"]');
  signal?.throwIfAborted();
  const words = ["hunt", "--json", ...flagsOf(FLAGS_OF_A_HUNT, settings), "--", ...command];
  // Under this variable, the command's `node --test` would report to the test that has called this.
  const { stdout, exit } = await launch(words, {
    cwd,
    env: { ...env, NODE_TEST_CONTEXT: undefined },
    stop: signal,
  });
  return { exit, ...JSON.parse(stdout) };
}

/** @type {typeof import("./index.js").explore} */
async function explore(program, options = {}) {
  const report = JSON.parse(await perform(["explore", "--json"], program, options));
  const guaranteed = report.complete && report.orders.length === 1 && options.maxStall === undefined;
  return { guaranteed, ...report };
}

/** @type {typeof import("./index.js").explain} */
async function explain(program, options = {}) {
  return JSON.parse(await perform(["explain", "--json"], program, options));
}

/** @type {typeof import("./index.js").why} */
async function why(program, first, second, options = {}) {
  const lines = [first, second].map((line) => (typeof line === "number" ? `#${line}` : line));
  return (await perform(["why"], program, options, lines)).trimEnd();
}

module.exports = { explore, explain, hunt, why, EvloopError };
