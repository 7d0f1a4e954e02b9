// Jest, through `handleTestEvent`, which jest-circus calls on a test environment that has it.
"use strict";

const { readFileSync } = require("fs");
const { wrap } = require("../hidden.js");
const { currentScope, end, enterFile, fail, resume, start } = require("../scopes.js");
const { useMaps } = require("../source-maps.js");

const adaptJasmine = require("./jasmine.js");

const JASMINE = /\/jest-jasmine2\/build\/index\.js$/;
const CIRCUS = /\/jest-circus\/(build\/)?runner(\.js)?$/;

/** @type {(block: any) => string[]} */
const namesOf = (block) => (block.parent ? [...namesOf(block.parent), block.name] : []);

/** Jest pairs an error with one that has the stack of the test's definition. @param {any} errors */
function firstOf(errors) {
  const [error, ofDefinition] = [errors].flat();
  return error?.stack ? error : { message: `${error?.message ?? error}`, stack: ofDefinition?.stack };
}

/** @type {(file: string, retries: () => number) => (event: any, state: any) => void} */
function handlerFor(file, retries) {
  /** @type {(test: any, state: any) => void} */
  const startTest = (test, state) => {
    const timeout = test.timeout || state.testTimeout;
    start(
      test,
      { runner: "jest", file, names: namesOf(test), isTest: true, timeout, isConcurrent: test.concurrent },
      test.invocations > 1,
    );
  };
  /** @type {WeakMap<object, number>} */
  const timeoutsOfHooks = new WeakMap();
  /** Before a test is done, Jest rewrites an error of `node:assert`, and drops its stack. @type {WeakMap<object, unknown>} */
  const firstErrors = new WeakMap();
  return ({ name, test, hook, describeBlock, error }, state) => {
    const failing = error === undefined ? undefined : (test ?? state.currentlyRunningTest);
    if (failing?.errors.length === 1) firstErrors.set(failing, failing.errors[0]);
    switch (name) {
      case "add_test": {
        const added = state.currentDescribeBlock.children.at(-1);
        if (!added?.concurrent || typeof added.fn !== "function") break;
        // Such a test does not start in the flow of its events, and in Jest 29 it starts before them.
        return wrap(added, "fn", (fn, self, args) => {
          const outer = currentScope();
          startTest(added, state);
          try {
            return Reflect.apply(fn, self, args);
          } finally {
            resume(outer);
          }
        });
      }
      case "run_describe_start": {
        const names = namesOf(describeBlock);
        return start(describeBlock, {
          runner: "jest",
          file,
          names,
          isTest: false,
          timeout: state.testTimeout,
        });
      }
      case "run_describe_finish":
        return end(describeBlock);
      case "test_start":
        return startTest(test, state);
      case "test_skip":
      case "test_todo":
        return end(test, { isSkipped: true });
      case "hook_failure":
        if (!test) fail(describeBlock, firstOf([error, hook.asyncError]), hook.timeout);
        else if (test.errors.length === 1) timeoutsOfHooks.set(test, hook.timeout || state.testTimeout);
        return;
      case "test_done": {
        const failed = test.errors.length > 0;
        const [timeout, isRetried] = [timeoutsOfHooks.get(test), failed && test.invocations <= retries()];
        return end(test, {
          failed,
          error: firstOf(firstErrors.get(test) ?? test.errors[0]),
          timeout,
          isRetried,
        });
      }
    }
  };
}

/** @type {(environment: any, runtime: any, file: string) => void} */
function adaptCircus(environment, _, file) {
  const handle = handlerFor(file, () => parseInt(environment.global[Symbol.for("RETRY_TIMES")]) || 0);
  const theirs = environment.handleTestEvent;
  /** @type {(event: any, state: any) => unknown} */
  const value = (event, state) => {
    handle(event, state);
    return theirs?.call(environment, event, state);
  };
  Object.defineProperty(environment, "handleTestEvent", { value, configurable: true, writable: true });
}

/** Gives what to export in its place. @type {(exported: any, request: string) => unknown} */
module.exports = function adaptJest(exported, request) {
  const adapt = CIRCUS.test(request) ? adaptCircus : JASMINE.test(request) && adaptJasmine;
  if (!adapt) return exported;
  return new Proxy(exported.default ?? exported, {
    apply(runFile, self, args) {
      const [, , environment, runtime, file] = args;
      enterFile(file);
      adapt(environment, runtime, file);
      useMaps((compiled) => {
        const paths = runtime.getSourceMaps();
        const path = paths instanceof Map ? paths.get(compiled) : paths[compiled];
        return path && JSON.parse(readFileSync(path, "utf8"));
      });
      return Reflect.apply(runFile, self, args);
    },
  });
};
