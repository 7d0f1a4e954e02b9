// Mocha, through the events of its `Runner`, which reporters use too.
"use strict";

const { wrap } = require("../hidden.js");
const { end, fail, start } = require("../scopes.js");

/** @type {(runnable: any) => string[]} */
const namesOf = (runnable) => (runnable.parent ? [...namesOf(runnable.parent), runnable.title] : []);

/** @param {any} runner */
function listen(runner) {
  /** The test whose `afterEach` hooks may still run, and how it has gone. @type {any} */
  let test;
  /** @type {import("../scopes.js").End} */
  let outcome = {};
  const endTest = () => {
    if (test) end(test, outcome);
    [test, outcome] = [undefined, {}];
  };
  /** @type {(key: any, isTest: boolean) => void} */
  const begin = (key, isTest) => {
    endTest();
    const parts = {
      runner: "mocha",
      file: key.file ?? "",
      names: namesOf(key),
      isTest,
      timeout: key.timeout(),
    };
    start(key, parts, isTest && key.currentRetry?.() > 0);
  };
  /** @type {Record<string, (subject: any, error: unknown) => void>} */
  const handlers = {
    suite: (suite) => begin(suite, false),
    "suite end": (suite) => {
      endTest();
      end(suite);
    },
    hook: (hook) => {
      if (hook.parent._afterAll.includes(hook)) endTest();
    },
    test: (next) => {
      begin(next, true);
      test = next;
    },
    pending: (skipped) => {
      if (skipped === test) outcome = { isSkipped: true };
    },
    retry: (failed, error) => {
      outcome = { failed: true, error, timeout: failed.timeout(), isRetried: true };
    },
    fail: (failed, error) => {
      if (!test) fail(runner.suite, error, failed.timeout());
      else if (!outcome.failed) outcome = { failed: true, error, timeout: failed.timeout() };
    },
    end: endTest,
  };
  wrap(runner, "emit", (emit, self, args) => {
    if (Object.hasOwn(handlers, args[0])) handlers[args[0]](args[1], args[2]);
    return Reflect.apply(emit, self, args);
  });
}

/** @type {WeakSet<object>} */
const runners = new WeakSet();

/** @param {any} runner */
function adapt(runner) {
  if (!("hookUp" in runner && "runSuite" in runner) || runners.has(runner)) return;
  runners.add(runner);
  listen(runner);
}

module.exports = {
  /** Mocha may be an ES module, which cannot be reached as it loads. */
  onEmitter: adapt,
  /** Its early versions call no emitter's constructor. @param {any} exported */
  onModule(exported) {
    if (typeof exported !== "function" || exported.name !== "Runner" || !exported.prototype?.hookUp) return;
    wrap(exported.prototype, "run", (run, runner, args) => {
      adapt(runner);
      return Reflect.apply(run, runner, args);
    });
  },
};
