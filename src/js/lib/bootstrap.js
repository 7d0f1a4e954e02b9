// Sets up the globals and gives the hooks that Rust calls. All else is loaded on first use.
"use strict";

/** For each global, the file that exports it under that name. */
const LAZY_GLOBALS = {
  timers: "setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate",
  clock: "Date performance",
  abort: "AbortController AbortSignal",
  "event-target": "EventTarget Event CustomEvent",
  buffer: "Buffer",
  text: "TextEncoder TextDecoder",
  "structured-clone": "structuredClone",
  url: "URL",
};

const UNMODELLED_GLOBALS = `Blob BroadcastChannel ByteLengthQueuingStrategy CloseEvent CompressionStream
  CountQueuingStrategy DecompressionStream ErrorEvent File FormData Headers Intl MessageChannel MessageEvent
  MessagePort PerformanceObserver ReadableStream Request Response TextDecoderStream TextEncoderStream
  TransformStream URLPattern URLSearchParams WebAssembly WebSocket WritableStream fetch`;

/**
 * @param {Record<string, any>} host
 * @returns {Record<string, Function>}
 */
module.exports = function bootstrap(host) {
  /** @type {Record<string, { exports: any }>} */
  const loaded = { "./host": { exports: host } };

  /** @param {string} name */
  function require(name) {
    if (loaded[name] === undefined) {
      const module = (loaded[name] = { exports: {} });
      host.loadOwn(name.slice(2))(require, module, module.exports);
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

  for (const file in LAZY_GLOBALS) {
    for (const name of LAZY_GLOBALS[file].split(" ")) host.lazyGlobal(name, () => require(`./${file}`)[name]);
  }
  const newer = `${host.profile >= 20 && !host.isSnippet ? " crypto" : ""}${host.profile >= 22 ? " navigator" : ""}`;
  for (const name of (UNMODELLED_GLOBALS + newer).split(" ")) {
    if (name) host.lazyGlobal(name.trim(), () => require("./unmodelled").globalNamed(name.trim()));
  }
  host.lazyGlobal("console", () => require("./console"));
  host.lazyGlobal("process", () => require("./process"));
  globalThis.global = globalThis;
  Math.random = host.random;
  const engineAny = Promise.any;
  Promise.any = function any(items) {
    return require("./engine-messages").any(engineAny, this, items);
  };
  Error.prepareStackTrace = host.prepareStack;
  if (host.isSnippet) require("./modules").exposeBuiltIns();

  /** @type {(file: string, name: string) => Function} */
  const hook =
    (file, name) =>
    (...values) =>
      require(file)[name](...values);
  return {
    run: require("./tasks").run,
    // A program that has never used `process` has no listeners.
    emit: (name, code) => "./process" in loaded && require("./process").emit(name, code),
    runMain: hook("./modules", "runMain"),
    resolveImport: hook("./imports", "resolveImport"),
    wrapAsModule: hook("./imports", "wrapAsModule"),
    describeModule: hook("./imports", "describeModule"),
    trackRejection: hook("./rejections", "track"),
    isHandled: hook("./rejections", "isHandled"),
    emitUnhandled: hook("./rejections", "emitUnhandled"),
    emitHandled: hook("./rejections", "emitHandled"),
    throwUnhandled: hook("./rejections", "throwUnhandled"),
    emitUncaught: hook("./rejections", "emitUncaught"),
    emitWarning: (name, message) =>
      require("./process").emit("warning", Object.assign(new Error(message), { name })),
    systemError: hook("./errors", "systemError"),
    prepareStack(error, sites, isStopping) {
      if (error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError)
        require("./engine-messages").reword(error, sites);
      return require("./stack").prepare(error, sites, isStopping);
    },
    blameFile: hook("./report", "blameFile"),
    describe: hook("./report", "describe"),
    originOf: hook("./report", "originOf"),
    startTracing: hook("./tracing", "start"),
    takeJob: hook("./tracing", "takeJob"),
    notePromise: hook("./tracing", "notePromise"),
    unsettled: hook("./tracing", "unsettled"),
    echo: hook("./report", "echo"),
  };
};
