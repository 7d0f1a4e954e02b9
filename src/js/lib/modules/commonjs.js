// CommonJS: `require`, the built-in modules, and the start of the main script.
"use strict";

const host = require("../host");

/** @type {Record<string, () => unknown>} */
const BUILT_IN = {
  __proto__: null,
  assert: () => require("../assert/assert"),
  "assert/strict": () => require("../assert/assert").strict,
  async_hooks: () => require("../loop/async-hooks"),
  buffer: () => require("../buffer/buffer"),
  console: () => require("../console/console"),
  crypto: () => require("../util/crypto"),
  events: () => require("../events/events"),
  fs: () => require("../fs/fs"),
  "fs/promises": () => require("../fs/fs").promises,
  module: () =>
    require("../errors/errors").withRefusals(
      { createRequire: (/** @type {unknown} */ from) => requireFrom(pathOf(String(from))), isBuiltin },
      "module.",
      `Module SourceMap builtinModules constants enableCompileCache findPackageJSON findSourceMap flushCompileCache
       getCompileCacheDir getSourceMapsSupport globalPaths register registerHooks runMain setSourceMapsSupport
       stripTypeScriptTypes syncBuiltinESMExports wrap wrapper`,
    ),
  net: () => require("../net/net"),
  os: () => require("../process/os"),
  path: () => require("../fs/path"),
  "path/posix": () => require("../fs/path"),
  perf_hooks: () =>
    require("../errors/errors").withRefusals(
      { performance: require("../loop/clock").performance },
      "perf_hooks.",
      `Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList
       PerformanceResourceTiming constants createHistogram createSlidingWindowHistogram eventLoopUtilization
       importHistogram monitorEventLoopDelay timerify`,
    ),
  process: () => require("../process/process"),
  stream: () => require("../stream/stream"),
  "stream/consumers": () => require("../stream/consumers"),
  "stream/promises": () => require("../stream/stream").promises,
  string_decoder: () => require("../buffer/string-decoder"),
  timers: () => require("../loop/timers"),
  "timers/promises": () => require("../loop/timer-promises"),
  url: () => require("../url/url"),
  "util/types": () => require("../util/types"),
  util: () => require("../util/util"),
  worker_threads: () => require("../events/message-channel").workerThreads,
};

/** The rest of the API is that of Node 18 on profile 10. */
const AS_IN_NODE_10 = ["crypto", "events", "fs", "path", "timers"];

const UNMODELLED = new RegExp(
  "^(child_process|cluster|constants|dgram|diagnostics_channel|dns|domain|http|http2|https|inspector|" +
    "punycode|querystring|readline|repl|stream/web|sys|path/win32|tls|trace_events|tty|v8|vm|wasi|zlib)" +
    "(/promises)?$",
);

/** @type {Record<string, any>} */
const cache = Object.create(null);
/** @type {object | undefined} */
let main;
/** The module whose top level is running. @type {object | undefined} */
let running;

/** @param {string} name */
function isBuiltin(name) {
  return name.startsWith("node:") || name in BUILT_IN || UNMODELLED.test(name);
}

/** @param {string} url */
function pathOf(url) {
  return url.startsWith("file://") ? decodeURIComponent(url.slice("file://".length)) : url;
}

/** @param {string} file */
const folderOf = (file) => (file.includes("/") ? file.slice(0, file.lastIndexOf("/")) || "/" : ".");

/**
 * Gives "node:NAME" or the path of a file.
 * @type {(from: string, specifier: string, imported: boolean) => string}
 */
function resolve(from, specifier, imported) {
  if (typeof specifier !== "string")
    throw require("../errors/errors").invalidType("id", "of type string", specifier);
  const bare = specifier.replace(/^node:/, "");
  if (bare in BUILT_IN && !host.profile.hasModelledApi && !AS_IN_NODE_10.includes(specifier))
    host.differs(`uses \`${specifier}\``, "evloop does not model that of Node 10");
  if (bare in BUILT_IN) return `node:${bare}`;
  if (bare !== specifier || UNMODELLED.test(bare)) host.refuse(specifier);
  const path = host.findModule(from, pathOf(specifier), imported);
  if (path?.endsWith(".node")) host.refuseWords(`the native add-on \`${specifier}\``);
  if (path !== undefined) return path;
  const code = imported ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND";
  throw require("../errors/errors").coded(
    Error,
    code,
    `Cannot find module '${specifier}'${imported ? ` imported from ${from}` : ""}`,
  );
}

/** @param {string} file */
function requireFrom(file) {
  const find = (/** @type {string} */ specifier) => resolve(file, specifier, false);
  // No arrow, since `new require("stream").Writable()` constructs it.
  function require(/** @type {string} */ specifier) {
    return load(find(specifier));
  }
  return Object.assign(require, {
    resolve: (/** @type {string} */ specifier) =>
      find(specifier).startsWith("node:") ? specifier : find(specifier),
    cache,
    main,
  });
}

const named = new WeakSet();

/** A call is placed by the name of its callee, so each function of a module needs its own. @param {any} members */
function withNames(members) {
  if (named.has(members)) return members;
  named.add(members);
  for (const key of Object.keys(members)) {
    const { value } = Object.getOwnPropertyDescriptor(members, key);
    if (typeof value === "function" && value.name === "")
      Object.defineProperty(value, "name", { value: key });
    else if (key === "promises" && value) withNames(value);
  }
  return members;
}

/** @param {string} name */
function load(name) {
  if (name.startsWith("node:")) return withNames(BUILT_IN[name.slice("node:".length)]());
  return (cache[name] ?? run(name, .../** @type {[string, any]} */ (host.loadFile(name)))).exports;
}

/** @type {(file: string, kind: string, code: any) => { exports: unknown }} */
function run(file, kind, code) {
  const module = (cache[file] = {
    id: file,
    path: folderOf(file),
    filename: file,
    exports: {},
    loaded: false,
  });
  Object.defineProperties(module, {
    require: { value: (/** @type {string} */ specifier) => requireFrom(file)(specifier), writable: true },

    parent: { value: file === host.mainName ? null : (running ?? main), writable: true },
    children: { get: () => host.refuse("module.children") },
    paths: { get: () => host.refuse("module.paths") },
  });
  host.abridged.set(module, "module");
  const outer = running;
  running = module;
  if (file === host.mainName) main = Object.assign(module, { id: "." });
  try {
    if (kind === "json") module.exports = JSON.parse(code);
    else if (kind === "module") module.exports = require("./imports").requireModule(file);
    else code.call(module.exports, module.exports, requireFrom(file), module, file, module.path);
    module.loaded = true;
  } finally {
    running = outer;
    if (!module.loaded) delete cache[file];
  }
  return module;
}

/** @param {string} name */
function runMain(name) {
  const [kind, code] = host.loadFile(name);
  if (kind === "module") require("./imports").runMain(name, code);
  else {
    run(name, kind, code);
    host.hasMainRun = true;
  }
}

/** For a prompt and for `-e`. */
function exposeBuiltIns() {
  for (const name of Object.keys(BUILT_IN)) {
    if (!name.includes("/") && !(name in globalThis) && name !== "module")
      host.lazyGlobal(name, BUILT_IN[name]);
  }
  for (const name of ["http", "https", "child_process", "dns", "zlib"])
    host.lazyGlobal(name, () => host.refuse(name));
  host.lazyGlobal("require", () => requireFrom("<eval>"));
}

module.exports = { resolve, load, runMain, exposeBuiltIns, folderOf, isBuiltin };
