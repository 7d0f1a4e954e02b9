// Vitest. A worker keeps the running task in its state, and a task holds its result.
"use strict";

const { wrap } = require("../hidden.js");
const { end, enterFile, start } = require("../scopes.js");
const { useMaps } = require("../source-maps.js");

/** @type {(task: any) => string[]} */
const namesOf = (task) => (!task || "filepath" in task ? [] : [...namesOf(task.suite), task.name]);

/** @param {any} task */
const hasEnded = (task) => task.result?.duration !== undefined;

/** @param {any} task */
function endTask(task) {
  const { state, errors, retryCount } = task.result ?? {};
  // A test that passes on a later attempt keeps the errors of the earlier ones.
  const isRetried = state === "pass" && retryCount > 0;
  const failed = (state === "fail" || isRetried) && errors?.length > 0;
  end(task, { failed, error: errors?.[0], isSkipped: state === "skip" && task.type !== "suite", isRetried });
}

/** @param {any} state */
function follow(state) {
  useMaps((file) => state.evaluatedModules?.getModuleSourceMapById(file)?.map);
  /** @type {any} */
  let current = state.current;
  /** @type {Set<any>} */
  const open = new Set();
  /** @param {any} task */
  const set = (task) => {
    current = task;
    for (const each of [...open].reverse()) {
      const isOver = !task || (task.file ?? task) !== (each.file ?? each) || hasEnded(each);
      // One that skips itself is never told of again.
      if (isOver || each.result?.state === "skip") {
        open.delete(each);
        endTask(each);
      }
    }
    if (!task || open.has(task) || hasEnded(task)) return;
    open.add(task);
    const isTest = task.type !== "suite";
    const timeout = isTest ? (task.timeout ?? state.config?.testTimeout) : state.config?.hookTimeout;
    const file = task.file?.filepath ?? task.filepath;
    start(task, {
      runner: "vitest",
      file,
      names: namesOf(task),
      isTest,
      timeout,
      line: task.location?.line,
      isConcurrent: task.concurrent,
    });
  };
  let { filepath } = state;
  Reflect.defineProperty(state, "filepath", {
    configurable: true,
    enumerable: true,
    get: () => filepath,
    set(file) {
      filepath = file;
      if (file) enterFile(file);
    },
  });
  Reflect.defineProperty(state, "current", { configurable: true, enumerable: true, get: () => current, set });
}

module.exports = function adaptVitest() {
  if (!process.env.VITEST) return;
  /** @type {WeakSet<object>} */
  const followed = new WeakSet();
  wrap(Object, "defineProperty", (define, self, args) => {
    const state = args[1] === "__vitest_worker__" && args[2].value;
    if (state && !followed.has(state)) {
      followed.add(state);
      follow(state);
    }
    return Reflect.apply(define, self, args);
  });
};
