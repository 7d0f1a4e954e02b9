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
/** No paragraph of `why` is wrapped. */
const COLUMNS = "1000000";

class EvloopError extends Error {
  name = "EvloopError";
}

/** @type {string[] | undefined} */
let launcher;

/** The flags, the operand and the standard input that give the command a program. @param {Program} program */
function inputOf(program) {
  if (program instanceof URL) return inputOf(fileURLToPath(program));
  if (typeof program === "string") return { flags: [], file: program === "-" ? "./-" : program, text: "" };
  if (typeof program?.text !== "string")
    throw new TypeError("A program is a path, a file URL or { text, lang }");
  return { flags: [`--lang=${program.lang ?? "js"}`], file: "-", text: program.text };
}

/** Gives standard output. @type {(command: string[], program: Program, options: any, operands?: string[]) => Promise<string>} */
function perform(command, program, { cwd, signal, ...settings }, operands = []) {
  const { flags, file, text } = inputOf(program);
  for (const [name, value] of Object.entries(settings)) {
    if (!Object.hasOwn(FLAGS, name)) throw new TypeError(`There is no option "${name}"`);
    if (value !== undefined) flags.push(`${FLAGS[name]}=${value}`);
  }
  launcher ??= [findNative()].flatMap(
    (native) => native ?? [process.execPath, join(__dirname, "bin", "evloop.js")],
  );
  const words = [...launcher.slice(1), ...command, ...flags, "--", file, ...operands];
  const env = { ...process.env, COLUMNS, NO_COLOR: "1" };
  return new Promise((resolve, reject) => {
    const child = execFile(
      launcher[0],
      words,
      { cwd, signal, env, maxBuffer: Infinity },
      (error, stdout, stderr) => {
        // With code 1 there may still be a report, which then says why the program was stopped.
        if (!error || (error.code === 1 && stdout)) resolve(stdout);
        else reject(typeof error.code === "number" ? new EvloopError(stderr.trimEnd()) : error);
      },
    );
    // A command that is refused reads nothing, and its exit code says so.
    child.stdin.on("error", () => {}).end(text);
  });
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

module.exports = { explore, explain, why, EvloopError };
