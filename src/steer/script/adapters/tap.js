// tap. Each test is a stream that parses its own TAP, and is told when that is complete.
"use strict";

const { wrap } = require("../hidden.js");
const { tell } = require("../notes.js");
const { currentScope, end, fail, resume, start } = require("../scopes.js");

/** @type {(test: any) => string[]} */
const namesOf = (test) => (test.parent ? [...namesOf(test.parent), test.name] : []);

/** @param {any} point A failing one of TAP. */
function errorOf({ name, tapError, diag }) {
  const { file, fileName = file, line, lineNumber = line } = diag?.at ?? {};
  return {
    message: [name ?? tapError, diag?.diff].filter(Boolean).join("\n"),
    stack: `  at ${fileName}:${lineNumber}:1`,
  };
}

/** @type {WeakMap<object, Set<string>>} */
const subtests = new WeakMap();

/** @param {any} test */
function listen(test) {
  wrap(test, "runMain", (runMain, self, args) => {
    const [outer, parent] = [currentScope(), test.parent];
    if (!parent) {
      if (test.options?.timeout > 0) tell(outer.id, { fileTimeout: test.options.timeout });
      return Reflect.apply(runMain, self, args);
    }
    subtests.set(parent, (subtests.get(parent) ?? new Set()).add(test.name));
    const [file, timeout] = [process.argv[1] ?? "", test.options?.timeout];
    start(test, {
      runner: "tap",
      file,
      names: namesOf(test),
      isTest: true,
      timeout,
      within: parent,
      isConcurrent: parent.jobs > 1,
    });
    try {
      return Reflect.apply(runMain, self, args);
    } finally {
      resume(outer);
    }
  });
  wrap(test, "oncomplete", (oncomplete, self, args) => {
    // A subtest that fails is a failing point of its parent too.
    const own = args[0]?.failures?.find((/** @type {any} */ point) => !subtests.get(test)?.has(point.name));
    // The runner's own process has a point for each file.
    if (own && (test.parent || currentScope().isOwn)) fail(test, errorOf(own));
    end(test);
    return Reflect.apply(oncomplete, self, args);
  });
}

/** @param {any} emitter One that is being constructed. */
module.exports = function adaptTap(emitter) {
  if (["runMain", "oncomplete", "sub", "bailout"].every((name) => name in emitter)) listen(emitter);
};
