// Notes, in the log of a steered run, where each callback was set up and when it runs. Only the runs that
// explain a failure load this. It schedules nothing itself, so they take the same order.
"use strict";

const { createHook, executionAsyncResource } = require("async_hooks");
const { readFileSync, writeSync } = require("fs");
const { SourceMap } = require("module");
const { fileURLToPath, pathToFileURL } = require("url");

/** @typedef {{ file: string, line: number }} Place */
/** @typedef {{ what?: string, calls?: Place[] }} Origin */

const MICROTASKS = new Set(["PROMISE", "TickObject", "Microtask"]);
/** Taking a stack is slow, so later ones get the place of the callback that made them. */
const MOST_MICROTASKS_PLACED = 100_000;
/** Enough to get out of a helper such as `sleep`. */
const MOST_CALLS = 5;

/** @param {string} name */
const pathOf = (name) => (name.startsWith("file:") ? fileURLToPath(name) : name);

/**
 * Jest, Vitest and tsx keep a source map only in the code that they hand to V8, which the inspector can see.
 * @type {Map<string, string> | undefined}
 */
let mapAddresses;
/** @type {Map<string, { map: SourceMap, base: URL } | undefined>} */
const maps = new Map();

function watchScripts() {
  const addresses = new Map();
  const session = new (require("inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url, sourceMapURL } }) => {
    if (sourceMapURL && /^(\/|file:)/.test(url)) addresses.set(pathOf(url), sourceMapURL);
  });
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
  return addresses;
}

/** @param {string} file */
function loadMap(file) {
  try {
    const address = (mapAddresses ??= watchScripts()).get(file);
    if (address === undefined) return undefined;
    const isInline = address.startsWith("data:");
    const base = isInline ? pathToFileURL(file) : new URL(address, pathToFileURL(file));
    const text = isInline
      ? Buffer.from(address.slice(address.indexOf(",") + 1), "base64")
      : readFileSync(base);
    return { map: new SourceMap(JSON.parse(`${text}`)), base };
  } catch {
    // The place in the generated code is the best there is.
    return undefined;
  }
}

/** @type {(frame: NodeJS.CallSite) => Place} */
function placeOf(frame) {
  const [file, line] = [pathOf(frame.getFileName()), frame.getLineNumber()];
  if (!maps.has(file)) maps.set(file, loadMap(file));
  const { map, base } = maps.get(file) ?? {};
  const entry = map?.findEntry(line - 1, frame.getColumnNumber() - 1);
  if (!entry || !("originalSource" in entry) || !entry.originalSource) return { file, line };
  const source = new URL(entry.originalSource, base);
  return { file: source.protocol === "file:" ? fileURLToPath(source) : file, line: entry.originalLine + 1 };
}

/** @returns {NodeJS.CallSite[]} */
function frames() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ all) => all,
    stackTraceLimit: 100,
  });
  const { stack } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return Array.isArray(stack)
    ? stack.filter((frame) => frame.getFileName() && frame.getFileName() !== __filename)
    : [];
}

/**
 * The function of Node's that was called, such as `fs.readFile`, and the user's own calls that led to it.
 * @type {(inherited: Origin) => Origin}
 */
function originNow(inherited) {
  const all = frames();
  const caller = all.findIndex((frame) => !frame.getFileName().startsWith("node:"));
  const entered = all.slice(0, caller < 0 ? 0 : caller).findLast((frame) => {
    return (
      !frame.isAsync() &&
      frame.getFunctionName() &&
      !/util|events|primordials|async_hooks/.test(frame.getFileName())
    );
  });
  const module = entered
    ?.getFileName()
    .replace(/^node:(internal\/)?_?/, "")
    .replace(/[/_](?!promises|process).*/, "");
  const own = all.filter(
    (frame) => /^(\/|file:)/.test(frame.getFileName()) && !frame.getFileName().includes("/node_modules/"),
  );
  const what = entered ? `${module}.${entered.getFunctionName().split(".").at(-1)}` : inherited.what;
  return { what, calls: own.length > 0 ? own.slice(0, MOST_CALLS).map(placeOf) : inherited.calls };
}

/** @param {number} log */
function start(log) {
  /** @type {WeakMap<object, Origin>} */
  const origins = new WeakMap();
  const noted = new Set();
  let [depth, placed] = [0, 0];
  /** @param {object} record */
  const note = (record) => writeSync(log, JSON.stringify(record));
  try {
    note({ node: parseInt(process.versions.node) });
    note({ worker: !require("worker_threads").isMainThread });
  } catch {
    // This process is not steered.
    return;
  }
  createHook({
    init(id, type, _, resource) {
      const inherited = origins.get(executionAsyncResource()) ?? {};
      const isMicrotask = MICROTASKS.has(type);
      const origin = isMicrotask && placed++ > MOST_MICROTASKS_PLACED ? inherited : originNow(inherited);
      origins.set(resource, origin);
      if (isMicrotask) return;
      noted.add(id);
      note({ init: { id, type, ...origin, delay: Reflect.get(resource, "_idleTimeout") } });
    },
    before(id) {
      if (depth++ === 0 && noted.has(id)) note({ run: id });
    },
    after() {
      depth = Math.max(0, depth - 1);
    },
  }).enable();
}

module.exports = start;
