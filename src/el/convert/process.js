// The twins of the built-in functions on the process and its streams. The rules of `helpers.js` apply.
/* global asKind, asString, asWholeNumber, fs, show */
"use strict";

const stringDecoder = require("string_decoder");

const standardInput = Object.seal({ decode: newDecoder(), lines: [], waiting: [], isReading: false, hasEnded: false });

function exit(code) {
  if (code === undefined) process.exit();
  process.exit(asWholeNumber("exit", code));
}

function exitCode(code) {
  process.exitCode = asWholeNumber("exitCode", code);
}

function programArguments() {
  return process.argv.slice(2);
}

function environmentVariable(name) {
  const value = process.env[asString("env", name)];
  return typeof value === "string" && !/[=\0]/.test(name) ? value : undefined;
}

function logError(...values) {
  console.error(values.map(show).join(" "));
}

function writeStdout(value) {
  process.stdout.write(value instanceof Uint8Array ? value : show(value));
}

function writeStderr(value) {
  process.stderr.write(value instanceof Uint8Array ? value : show(value));
}

// The places are those of this file, and not of the .el program.
function stackOf(error) {
  return asKind("stackOf", "an error", error).stack;
}

// The function takes each chunk, and nothing at the end. It gives the characters and the lines that are now whole.
function newDecoder() {
  const decoder = new stringDecoder.StringDecoder("utf8");
  let openLine = "";
  return (chunk, wantsLines) => {
    const text = chunk ? decoder.write(chunk) : decoder.end();
    const pieces = wantsLines ? text.split("\n") : [""];
    pieces[0] = openLine + pieces[0];
    openLine = pieces.pop();
    const lines = pieces.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line));
    return { text, lines: chunk || openLine === "" ? lines : [...lines, openLine] };
  };
}

function readLine() {
  return new Promise((resolve, reject) => {
    standardInput.waiting.push({ resolve, reject });
    serveLines(standardInput);
  });
}

// Unlike those of process.stdin, these reads have one order for a file, a pipe and a terminal.
function serveLines(input) {
  while (input.waiting.length > 0 && (input.lines.length > 0 || input.hasEnded)) {
    input.waiting.shift().resolve(input.lines.pop());
  }
  if (input.waiting.length === 0 || input.isReading) return;
  input.isReading = true;
  const buffer = Buffer.alloc(65536);
  fs.read(0, buffer, 0, buffer.length, null, (error, count) => {
    input.isReading = false;
    if (error && error.code === "EAGAIN") return void setTimeout(serveLines, 1, input);
    if (error) return void input.waiting.splice(0).forEach(({ reject }) => reject(error));
    input.hasEnded = count === 0;
    input.lines = input.decode(count > 0 && buffer.slice(0, count), true).lines.reverse();
    serveLines(input);
  });
}
