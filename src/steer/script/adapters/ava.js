// AVA. Each file has a worker, in which a `Runner` runs the tests, by default all at once.
"use strict";

const { workerData } = require("worker_threads");
const { wrap } = require("../hidden.js");
const { currentScope, end, enterFile, fail, resume, start } = require("../scopes.js");

/** @param {any} error */
const errorOf = (error) => ({
  name: error.name,
  message: [
    error.formattedDetails?.length && error.message === "Assertion failed" ? "" : error.message,
    ...(error.formattedDetails ?? []).flatMap((it) => [it.label, it.formatted]),
  ]
    .filter(Boolean)
    .join("\n"),
  stack: error.stack,
});

/** @param {any} runner */
function listen(runner) {
  /** @type {Map<string, any>} */
  const running = new Map();
  const hooks = {};
  const file = runner.file.replace(/^file:\/\//, "");
  enterFile(file);
  /** @type {(names: string[], isTest: boolean) => import("../scopes.js").Start} */
  const startOf = (names, isTest) => ({
    runner: "ava",
    file,
    names,
    isTest,
  });
  /** @type {WeakMap<object, number>} */
  const timeouts = new WeakMap();
  wrap(runner, "start", (original, self, args) => {
    start(hooks, startOf([], false));
    return Reflect.apply(original, self, args);
  });
  wrap(runner, "runTest", (runTest, self, args) => {
    const [outer, [task]] = [currentScope(), args];
    running.set(task.title, task);
    start(task, { ...startOf([task.title], true), isConcurrent: !task.metadata.serial && !runner.serial });
    const result = Reflect.apply(runTest, self, args);
    result.then(
      () => end(task),
      () => {},
    );
    resume(outer);
    return result;
  });
  wrap(runner, "runSingle", (runSingle, self, args) => {
    const [runnable] = args;
    const task = running.get(runnable.title);
    if (task) {
      wrap(runnable, "timeout", (timeout, test, [ms, ...rest]) => {
        timeouts.set(task, ms);
        return Reflect.apply(timeout, test, [ms, ...rest]);
      });
    }
    return Reflect.apply(runSingle, self, args);
  });
  wrap(runner, "emit", (emit, self, args) => {
    const { type, title, err } = args[1] ?? {};
    if (type === "test-failed" || type === "hook-failed") {
      const ofAHook = () => [...running.values()].find((task) => title.endsWith(` for ${task.title}`));
      const key = running.get(title) ?? ofAHook() ?? hooks;
      fail(key, errorOf(err), timeouts.get(key));
    }
    if (args[0] === "finish") end(hooks);
    return Reflect.apply(emit, self, args);
  });
}

module.exports = function adaptAva() {
  if (!workerData?.options?.projectDir && !process.argv[1]?.endsWith("/ava/lib/worker/base.js")) return;
  // AVA is an ES module and does not export its runner, whose constructor is the first to assign this.
  const name = "activeRunnables";
  Object.defineProperty(Object.prototype, name, {
    configurable: true,
    set(value) {
      Reflect.deleteProperty(Object.prototype, name);
      this[name] = value;
      listen(this);
    },
  });
};
