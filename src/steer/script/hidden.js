// Keeps the script out of the program's sight.
"use strict";

const { createHook } = require("async_hooks");
const { existsSync } = require("fs");
const { promiseHooks } = require("v8");
const { settings } = require("./notes.js");

/**
 * Has `around` make the calls of a method, which keeps its name, its length and its other properties.
 * @type {(object: any, name: string | symbol, around: (original: Function, self: any, args: any[]) => any) => void}
 */
function wrap(object, name, around) {
  const enumerable = Object.getOwnPropertyDescriptor(object, name)?.enumerable ?? false;
  const value = new Proxy(object[name], { apply: around });
  Reflect.defineProperty(object, name, { value, enumerable, writable: true, configurable: true });
}

/** An error in a hook would end the process, as when the stack is nearly full. @param {(...args: any[]) => void} hook */
function harmless(hook) {
  return (/** @type {unknown[]} */ ...args) => {
    try {
      hook(...args);
    } catch {
      // That resource is not delayed, or not traced.
    }
  };
}

/** @param {import("async_hooks").HookCallbacks} hooks */
function hookCallbacks(hooks) {
  // Node would also hook every promise, which is slow and gives each a property that tests can see.
  const hookPromises = promiseHooks.createHook;
  promiseHooks.createHook = () => () => {};
  createHook(hooks).enable();
  promiseHooks.createHook = hookPromises;
}

/** @type {(env: NodeJS.ProcessEnv, options: string | undefined) => void} */
function setOptions(env, options) {
  if (options === undefined) delete env.NODE_OPTIONS;
  else env.NODE_OPTIONS = options;
}

/** The library gives each process the option that loads `file`, so only workers need it from here. @param {string} file */
function hideScript(file) {
  // Without the library, children have only the variable.
  if (settings.notesFile) return;
  const option = `--require ${JSON.stringify(file)}`;
  const { NODE_OPTIONS } = process.env;
  if (NODE_OPTIONS?.startsWith(option)) {
    setOptions(process.env, NODE_OPTIONS === option ? undefined : NODE_OPTIONS.slice(option.length + 1));
  }
  /** @param {string | undefined} theirs */
  const withOurs = (theirs) => (theirs === undefined ? option : `${option} ${theirs}`);
  const threads = require("worker_threads");
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [script, options, ...rest], target) {
      // A process can outlive the run, and the script's folder with it.
      if (!existsSync(file)) return Reflect.construct(Worker, [script, options, ...rest], target);
      if (options?.env && typeof options.env === "object") {
        const env = { ...options.env, NODE_OPTIONS: withOurs(options.env.NODE_OPTIONS) };
        return Reflect.construct(Worker, [script, { ...options, env }, ...rest], target);
      }
      const theirs = process.env.NODE_OPTIONS;
      setOptions(process.env, withOurs(theirs));
      try {
        return Reflect.construct(Worker, [script, options, ...rest], target);
      } finally {
        setOptions(process.env, theirs);
      }
    },
  });
}

module.exports = { harmless, hideScript, hookCallbacks, wrap };
