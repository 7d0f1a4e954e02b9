"use strict";
// The console. Nearly every program loads it, so all but the plainest printing is loaded on demand.

const host = require("../host");

const counts = new Map();
const startTimes = new Map();
let indent = "";

/** @type {(values: unknown[]) => string} */
function format(values) {
  let text = "";
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    const isPlain =
      typeof value === "string"
        ? at > 0 || values.length === 1 || !value.includes("%")
        : typeof value === "number"
          ? !Object.is(value, -0)
          : typeof value === "boolean" || value === undefined || value === null;
    if (!isPlain) return host.logging(() => require("../inspect/format").format(...values));
    text += at > 0 ? ` ${value}` : value;
  }
  return text;
}

/** @type {(values: unknown[]) => string} */
function line(values) {
  const text = format(values);
  return `${indent ? indent + text.replaceAll("\n", `\n${indent}`) : text}\n`;
}

/** The engine makes one error without asking for its stack, which is when others get V8's words. @param {string} text */
function checkWords(text) {
  if (text.includes("promise self resolution"))
    host.differs("prints why a promise cannot follow itself", "Node words that differently");
}

// Until a program has the streams it cannot have changed them, so they need not be made.

/** @param {string} text */
function print(text) {
  if (host.watched) checkWords(text);
  if (host.hasStreams) require("./stdio").log("stdout", text);
  else if (!host.print(text)) require("./stdio").noteLostLine("stdout");
}

/** @param {string} text */
function printError(text) {
  if (host.watched) checkWords(text);
  if (host.hasStreams) require("./stdio").log("stderr", text);
  else if (!host.printError(text)) require("./stdio").noteLostLine("stderr");
}

/** @param {string} message */
const warn = (message) => require("../process/process").emitWarning(message);

/** @type {(caller: string, label: string, values: unknown[]) => void} */
function logTime(caller, label, values) {
  if (!startTimes.has(label)) return warn(`No such label '${label}' for console.${caller}()`);
  const elapsed = host.now() - startTimes.get(label);
  console.log("%s: %s", label, require("./duration").formatDuration(elapsed), ...values);
}

const console = {
  log: (...values) => print(line(values)),
  info: (...values) => print(line(values)),
  debug: (...values) => print(line(values)),
  dirxml: (...values) => print(line(values)),
  warn: (...values) => printError(line(values)),
  error: (...values) => printError(line(values)),
  dir(value, options) {
    const { inspect } = require("../inspect/inspect");
    print(line([host.logging(() => inspect(value, { customInspect: false, ...options }))]));
  },
  table(data, columns) {
    const isTabular = typeof data === "object" && data !== null;
    console.log(isTabular ? require("./table").formatTable(data, columns) : data);
  },
  trace(...values) {
    const trace = { name: "Trace", message: format(values) };
    Error.captureStackTrace(trace, console.trace);
    const frames = host
      .logging(() => trace.stack)
      .match(/(\n? {4}at .*)*\n?$/)[0]
      .trim();
    console.error(Error.prototype.toString.call(trace) + (frames && `\n    ${frames}`));
  },
  assert(condition, ...values) {
    if (condition) return;
    if (typeof values[0] === "string") console.warn(`Assertion failed: ${values.shift()}`, ...values);
    else console.warn("Assertion failed", ...values);
  },
  group(...values) {
    if (values.length > 0) console.log(...values);
    indent += "  ";
  },
  groupCollapsed: (...values) => console.group(...values),
  groupEnd() {
    indent = indent.slice(2);
  },
  count(label = "default") {
    const count = (counts.get(`${label}`) ?? 0) + 1;
    counts.set(`${label}`, count);
    console.log(`${label}: ${count}`);
  },
  countReset(label = "default") {
    if (!counts.delete(`${label}`)) warn(`Count for '${label}' does not exist`);
  },
  time(label = "default") {
    if (startTimes.has(`${label}`)) warn(`Label '${label}' already exists for console.time()`);
    else startTimes.set(`${label}`, host.now());
  },
  timeLog: (label = "default", ...values) => logTime("timeLog", `${label}`, values),
  timeEnd(label = "default") {
    logTime("timeEnd", `${label}`, []);
    startTimes.delete(`${label}`);
  },
  // Node too does nothing here when the output is not a terminal.
  clear() {},
};

for (const name of ["Console", "context", "createTask", "profile", "profileEnd", "timeStamp"]) {
  const value = function () {
    host.refuse(`console.${name}`);
  };
  Object.defineProperty(console, name, { value, writable: true, configurable: true });
}

module.exports = console;
