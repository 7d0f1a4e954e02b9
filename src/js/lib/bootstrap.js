// Sets up the globals and gives the hooks that Rust calls. All else is loaded on first use.
"use strict";

const { isError } = Error;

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
  CountQueuingStrategy DecompressionStream ErrorEvent File FormData Headers Intl
  PerformanceObserver ReadableStream Request Response TextDecoderStream TextEncoderStream
  TransformStream URLPattern WebAssembly WebSocket WritableStream fetch`;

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
  host.EngineDate = Date;
  const OwnPromise = Promise;
  if (!host.profile.awaitsPromisesDirectly) {
    // The engine's `await` wraps any promise whose constructor is not its own. Node 10 wraps them all.
    globalThis.Promise = Promise.prototype.constructor = new Proxy(Promise, {});
  }
  // A program may replace the globals.
  host.engine = { Promise, WeakRef, FinalizationRegistry, queueMicrotask, OwnPromise };
  Object.assign(host.engine, {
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
  const engineAny = Promise.any;
  Promise.any = function any(items) {
    return require("./errors/engine-messages").any(engineAny, this, items);
  };
  Error.prepareStackTrace = host.prepareStack;
  if (host.isSnippet) require("./modules/commonjs").exposeBuiltIns();

  /** @type {(file: string, name: string) => Function} */
  const hook =
    (file, name) =>
    (...values) =>
      require(file)[name](...values);
  return {
    run: hook("./loop/tasks", "run"),
    wrap: hook("./loop/tasks", "wrap"),
    emit(name, code) {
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
    prepareStack(error, sites, isStopping) {
      if (
        isError(error) &&
        (error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError)
      )
        require("./errors/engine-messages").reword(error, sites);
      return require("./errors/stack").prepare(error, sites, isStopping);
    },
    innermostSite: hook("./errors/stack", "innermostSite"),
    blameFile: hook("./trace/report", "blameFile"),
    describe: hook("./trace/report", "describe"),
    originOf: hook("./trace/report", "originOf"),
    startTracing: hook("./trace/tracing", "start"),
    beginStep: hook("./trace/tracing", "beginStep"),
    noteThenable: hook("./trace/tracing", "noteThenable"),
    noteFulfilled: hook("./trace/reactions", "noteFulfilled"),
    callerOf: hook("./trace/report", "callerOf"),
    afterResuming: hook("./loop/awaits", "afterResuming"),
    hideInstrumentation: () => void require("./modules/function-text"),
    takeJob: hook("./trace/tracing", "takeJob"),
    notePromise: hook("./trace/tracing", "notePromise"),
    noteMaker: hook("./trace/makers", "note"),
    takeRevision: hook("./trace/revision", "take"),
    unrunJobs: hook("./trace/reactions", "unrun"),
    waitsForPromises: hook("./trace/reactions", "stuck"),
    waitsForEvents: hook("./trace/waits", "stuck"),
    echo: hook("./trace/report", "echo"),
  };
};
