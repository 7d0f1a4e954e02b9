// Sets up the globals and gives the hooks that Rust calls. All else is loaded on first use.
"use strict";

/** For each global, the file that exports it under that name. */
const LAZY_GLOBALS = {
  "./loop/timers": "setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate",
  "./loop/clock": "Date performance",
  "./events/abort": "AbortController AbortSignal",
  "./events/event-target": "EventTarget Event CustomEvent",
  "./buffer/buffer": "Buffer",
  "./buffer/text": "TextEncoder TextDecoder",
  "./util/structured-clone": "structuredClone",
  "./url/url": "URL URLSearchParams",
  "./events/message-channel": "MessageChannel MessageEvent MessagePort",
  "./loop/weak": "WeakRef FinalizationRegistry",
};

const UNMODELLED_GLOBALS = `Blob BroadcastChannel ByteLengthQueuingStrategy CloseEvent CompressionStream
  CountQueuingStrategy Crypto CryptoKey DecompressionStream ErrorEvent File FormData Headers Intl Navigator Performance
  PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList
  PerformanceResourceTiming QuotaExceededError ReadableByteStreamController ReadableStream ReadableStreamBYOBReader
  ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader Request Response Storage
  SubtleCrypto TextDecoderStream TextEncoderStream TransformStream TransformStreamDefaultController URLPattern
  WebAssembly WebSocket WritableStream WritableStreamDefaultController WritableStreamDefaultWriter fetch
  localStorage sessionStorage`;

/**
 * @param {Record<string, any>} host
 * @returns {Record<string, Function>}
 */
module.exports = function bootstrap(host) {
  /** @type {Record<string, { exports: any }>} */
  const loaded = { "./host": { exports: host } };

  /** @type {(name: string) => any} */
  function require(name) {
    if (loaded[name] === undefined) {
      const module = (loaded[name] = { exports: {} });
      // Every other file lies in a folder of this one.
      const folder = name.slice(0, name.lastIndexOf("/"));
      const ownRequire = (/** @type {string} */ path) =>
        require(path[1] === "." ? path.slice(1) : folder + path.slice(1));
      host.loadOwn(name.slice(2))(ownRequire, module, module.exports);
    }
    return loaded[name].exports;
  }

  /**
   * @param {string} name
   * @param {() => unknown} load
   */
  host.lazyGlobal = (name, load) => {
    /** @param {unknown} value */
    const set = (value) =>
      Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
    Object.defineProperty(globalThis, name, { get: () => set(load())[name], set, configurable: true });
  };
  host.refuse = (/** @type {string} */ name) => host.refuseWords(`\`${name}\``);
  host.isLogging = false;
  // The names of the plain objects that have fewer fields than Node's.
  host.abridged = new WeakMap([[globalThis, "globalThis"]]);
  // A listener gives this to put off the rest of its event, which `resume` then runs.
  host.interruption = { resume: undefined };
  /** @type {(does: string, but: string, place?: unknown) => void} */
  host.differs = (does, but, place) => {
    if (host.watched) require("./engine/caveats").note(does, but, place);
  };
  /** @type {(object: object, key: string, does: string, but: string, onlyByProgram?: boolean) => void} */
  host.differsOnReading = (object, key, does, but, onlyByProgram) => {
    if (host.watched) require("./engine/caveats").noteReading(object, key, does, but, onlyByProgram);
  };
  /** For work whose only result is text that the program never sees. @type {<T>(work: () => T) => T} */
  host.logging = (work) => {
    const outer = host.isLogging;
    host.isLogging = true;
    try {
      return work();
    } finally {
      host.isLogging = outer;
    }
  };
  host.textOfFunction = Function.prototype.call.bind(Function.prototype.toString);
  require("./engine/built-ins");
  host.EngineDate = Date;
  const OwnPromise = Promise;
  if (!host.profile.awaitsPromisesDirectly) {
    // The engine's `await` wraps any promise whose constructor is not its own. Node 10 wraps them all.
    globalThis.Promise = Promise.prototype.constructor = new Proxy(Promise, {});
  }
  // A program may replace the globals.
  host.engine = { Promise, WeakRef, FinalizationRegistry, queueMicrotask, OwnPromise, DOMException };
  Object.assign(host.engine, {
    isError: Error.isError,
    resolve: Promise.resolve,
    reject: Promise.reject,
    then: Promise.prototype.then,
  });
  const enqueue = queueMicrotask;
  globalThis.queueMicrotask = function queueMicrotask(callback) {
    if (typeof callback !== "function") require("./errors/errors").needFunction(callback, "callback");
    enqueue(callback);
  };

  for (const file in LAZY_GLOBALS) {
    for (const name of LAZY_GLOBALS[file].split(" ")) host.lazyGlobal(name, () => require(file)[name]);
  }
  const newer = `${host.profile.hasGlobalCrypto && !host.isSnippet ? " crypto" : ""}${host.profile.hasNavigator ? " navigator" : ""}`;
  for (const name of (UNMODELLED_GLOBALS + newer).split(" ")) {
    if (name) host.lazyGlobal(name.trim(), () => require("./errors/unmodelled").globalNamed(name.trim()));
  }
  host.lazyGlobal("console", () => require("./console/console"));
  host.lazyGlobal("process", () => require("./process/process"));
  globalThis.global = globalThis;
  Math.random = host.random;
  require("./engine/newer");
  if (host.isSnippet) require("./modules/commonjs").exposeBuiltIns();

  /** @type {(file: string, name: string) => Function} */
  const hook =
    (file, name) =>
    (...values) =>
      require(file)[name](...values);
  const unwatched = (/** @type {unknown} */ value) => value;
  for (const name of ["mayPatch", "replaceGlobal", "compile", "awaitUsing"])
    host.instrumentation[name] = host.watched ? hook("./engine/patches", name) : unwatched;
  for (const name of ["exponent", "power"])
    host.instrumentation[name] = host.watched ? hook("./engine/numbers", name) : unwatched;
  for (const name of ["loop", "delegate", "passReturn", "endReturn"])
    host.instrumentation[name] = hook("./loop/async-iteration", name);
  host.instrumentation.mayResolve = hook("./errors/engine-messages", "mayResolve");
  host.instrumentation.import = hook("./modules/dynamic-import", "import");
  return {
    run: hook("./loop/tasks", "run"),
    wrap: hook("./loop/tasks", "wrap"),
    emit(name, code) {
      loaded["./engine/patches"]?.exports.checkAll();
      const process = loaded["./process/process"]?.exports;
      // Until there are emitters nothing can be listening, and loading them would slow every run.
      const canHear =
        process !== undefined && ("./events/events" in loaded || Object.hasOwn(process, "emit"));
      return canHear && Boolean(process.emit(name, code));
    },
    runMain: hook("./modules/commonjs", "runMain"),
    resolveImport: hook("./modules/imports", "resolveImport"),
    wrapAsModule: hook("./modules/imports", "wrapAsModule"),
    describeModule: hook("./modules/imports", "describeModule"),
    trackRejection: hook("./loop/rejections", "track"),
    isHandled: hook("./loop/rejections", "isHandled"),
    emitUnhandled: hook("./loop/rejections", "emitUnhandled"),
    emitHandled: hook("./loop/rejections", "emitHandled"),
    throwUnhandled: hook("./loop/rejections", "throwUnhandled"),
    emitUncaught: hook("./loop/rejections", "emitUncaught"),
    emitWarning: (name, message) =>
      Boolean(require("./process/process").emit("warning", Object.assign(new Error(message), { name }))),
    systemError: hook("./errors/errors", "systemError"),
    prepareStack: hook("./errors/stack", "prepare"),
    innermostSite: hook("./errors/stack", "innermostSite"),
    blameFile: hook("./trace/report", "blameFile"),
    describe: (...values) => host.logging(() => require("./trace/report").describe(...values)),
    siteOfThrow: (...values) => require("./trace/report").siteOfThrow(...values),
    originOf: hook("./trace/report", "originOf"),
    startTracing: hook("./trace/tracing", "start"),
    beginStep: hook("./trace/tracing", "beginStep"),
    callerOf: hook("./trace/report", "callerOf"),
    afterJob: hook("./engine/async-generator", "afterJob"),
    beforeJob: hook("./loop/context", "beforeJob"),
    leaveContext: hook("./loop/context", "leave"),
    onPromise: hook("./loop/promise-hooks", "emit"),
    takeJob: hook("./trace/tracing", "takeJob"),
    noteMaker: hook("./trace/makers", "note"),
    takeRevision: hook("./trace/revision", "take"),
    unrunJobs: hook("./trace/reactions", "unrun"),
    waitsForPromises: hook("./trace/reactions", "stuck"),
    waitsForEvents: hook("./trace/waits", "stuck"),
    echo: hook("./trace/report", "echo"),
  };
};
