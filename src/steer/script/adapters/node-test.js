// `node:test`. Each test is an asynchronous resource, so the first one leads to the class.
"use strict";

const { wrap } = require("../hidden.js");
const { tell } = require("../notes.js");
const { currentScope, end, fail, resume, start } = require("../scopes.js");

/** @type {WeakSet<object>} */
const wrapped = new WeakSet();

/** @type {(test: any) => string[]} */
const namesOf = (test) => (test.parent ? [...namesOf(test.parent), test.name] : []);

/** Node puts an error of its own around the test's. @param {any} error */
const causeOf = (error) => (error?.code === "ERR_TEST_FAILURE" && error.cause ? causeOf(error.cause) : error);

/** @type {(run: Function, test: any, args: any[]) => unknown} */
function aroundRun(run, test, args) {
  const kind = test.constructor.name;
  // The process that starts one for each file has a test for each too.
  const isOfAFile = process.execArgv.includes("--test") && !test.loc?.line;
  if (kind === "FileTest" && test.timeout > 0 && test.timeout < 2 ** 31)
    tell(currentScope().id, { fileTimeout: test.timeout });
  if (!test.parent || !["Test", "ItTest", "Suite"].includes(kind) || isOfAFile)
    return Reflect.apply(run, test, args);
  const [outer, file] = [currentScope(), test.entryFile ?? process.argv[1] ?? ""];
  const line = test.loc?.file === file ? test.loc.line : undefined;
  const { timeout, parent: within } = test;
  start(test, {
    runner: "node:test",
    file,
    names: namesOf(test),
    isTest: kind !== "Suite",
    timeout,
    line,
    within,
    isConcurrent: within.concurrency > 1,
  });
  try {
    return Reflect.apply(run, test, args);
  } finally {
    resume(outer);
  }
}

/** @type {(postRun: Function, test: any, args: any[]) => unknown} */
function aroundPostRun(postRun, test, args) {
  const failed = !test.passed && Boolean(test.error) && test.error.failureType !== "subtestsFailed";
  end(test, { failed, error: causeOf(test.error), isSkipped: test.skipped || test.isTodo });
  return Reflect.apply(postRun, test, args);
}

/** A test that has ended can still fail its file, as by calling back twice. @type {(fail: Function, test: any, args: any[]) => unknown} */
function aroundFail(original, test, args) {
  if (test.parent && test.passed && args[0]?.failureType !== "subtestsFailed") fail(test, causeOf(args[0]));
  return Reflect.apply(original, test, args);
}

/** @param {object} test */
module.exports = function onNodeTest(test) {
  for (let own = Object.getPrototypeOf(test); own && !wrapped.has(own); own = Object.getPrototypeOf(own)) {
    wrapped.add(own);
    if (["Test", "Suite"].includes(own.constructor.name)) wrap(own, "run", aroundRun);
    if (own.constructor.name === "Test") {
      wrap(own, "postRun", aroundPostRun);
      wrap(own, "fail", aroundFail);
    }
  }
};
