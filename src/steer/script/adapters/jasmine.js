// The fork of Jasmine that ran Jest's tests up to Jest 26, through a reporter.
"use strict";

const { wrap } = require("../hidden.js");
const { end, start } = require("../scopes.js");

/** @type {(jasmine: any, file: string) => object} */
function reporterFor(jasmine, file) {
  /** @type {string[]} */
  const suites = [];
  /** @type {(result: any, isTest: boolean) => void} */
  const begin = (result, isTest) => {
    const names = [...suites, result.description];
    start(result, { runner: "jest", file, names, isTest, timeout: jasmine._DEFAULT_TIMEOUT_INTERVAL });
  };
  return {
    suiteStarted(/** @type {any} */ result) {
      begin(result, false);
      suites.push(result.description);
    },
    suiteDone(/** @type {any} */ result) {
      suites.pop();
      end(result);
    },
    specStarted: (/** @type {any} */ result) => begin(result, true),
    specDone(/** @type {any} */ result) {
      const [failed, [first]] = [result.status === "failed", result.failedExpectations];
      end(result, { failed, error: first, isSkipped: !failed && result.status !== "passed" });
    },
  };
}

/** Jasmine is there by the time that the test file is loaded. @type {(environment: any, runtime: any, file: string) => void} */
module.exports = function adaptJasmine(environment, runtime, file) {
  wrap(runtime, "requireModule", (load, self, args) => {
    const { jasmine } = environment.global ?? {};
    if (args[0] === file && args[1] === undefined) jasmine.getEnv().addReporter(reporterFor(jasmine, file));
    return Reflect.apply(load, self, args);
  });
};
