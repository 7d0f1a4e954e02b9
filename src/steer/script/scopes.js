// Knows which test is running. Adapters tell it where each test and each suite starts and ends.
"use strict";

const { promiseHooks } = require("v8");
const { describeError } = require("./errors.js");
const { pathInPackage } = require("./frames.js");
const { Note, hash, send, tell } = require("./notes.js");

/**
 * @typedef {object} Scope
 * @property {number} id
 * @property {boolean} isTest
 * @property {boolean} isOwn Whether code that has no frame of the user's is the user's all the same.
 * @property {boolean} [isOpen]
 * @property {Scope} [parent]
 * @property {number} [timeout]
 * @property {string} [file] For a runner's process, the file of tests that it is working on.
 * @property {Map<number, number>} made How many resources each call site has made.
 * @property {number} notes
 *
 * @typedef {object} Start
 * @property {string} runner
 * @property {string} file
 * @property {string[]} names From the outermost suite in. A file's hooks have none.
 * @property {boolean} isTest Otherwise it is a suite, and stands for the hooks around all its tests.
 * @property {number} [timeout]
 * @property {number} [line]
 * @property {boolean} [isConcurrent] Others may start before it ends.
 * @property {object} [within] The key of the test that it is part of.
 *
 * @typedef {object} End
 * @property {boolean} [failed]
 * @property {unknown} [error]
 * @property {number} [timeout] That of the test or the hook that failed.
 * @property {boolean} [isSkipped] Also for `todo`: its result counts for nothing.
 * @property {boolean} [isRetried] The runner has tried it again, or will.
 */

/** What a test does before it has made any resource. */
const START_SITE = 1;

/** @type {Scope} */
let root;
/** @type {Scope} */
let current;
/** @type {Map<object, Scope>} */
const open = new Map();
/** A test keeps its scope over its attempts, so that a delay hits only the first. @type {Map<number, Scope>} */
const known = new Map();
/** @type {Map<string, number>} */
const namesakes = new Map();
/** @type {WeakMap<object, { scope: Scope, awaited?: object }>} */
const ofPromises = new WeakMap();
/** @type {WeakMap<object, Scope>} */
const settledIn = new WeakMap();
/** Set while several tests run at once. @type {Function | undefined} */
let stopFollowing;
/** @type {(() => void)[]} */
const boundaryListeners = [];
const onBoundary = () => boundaryListeners.forEach((listener) => listener());

/** @type {(id: number, parts: Partial<Scope>) => Scope} */
const newScope = (id, parts) => ({ id, isTest: false, isOwn: false, made: new Map(), notes: 0, ...parts });

/** @type {(scope: Scope, note?: number) => void} */
function switchTo(scope, note = Note.SWITCH) {
  current = scope;
  send(note, { scope: scope.id, site: scope.isOwn ? START_SITE : 0, number: 0 }, stopFollowing ? 1 : 0);
}

/** @type {(id: number, isOwn: boolean) => void} */
function enterProcess(id, isOwn) {
  root = newScope(id, { isOwn });
  switchTo(root);
}

/** @param {string} file */
function enterFile(file) {
  root.file = file;
}

/** Among tests that run at once, a callback belongs to the one that set it up. @param {Scope | undefined} scope */
function resume(scope) {
  if (stopFollowing && scope && scope !== current) switchTo(scope);
}

/** Following every promise is slow, so it lasts only as long as it must. @param {Scope} earlier */
function followPromises(earlier) {
  stopFollowing ??= promiseHooks.createHook({
    init: (promise, awaited) => void ofPromises.set(promise, { scope: current, awaited }),
    settled: (promise) => void settledIn.set(promise, current),
    before(promise) {
      const { scope = earlier, awaited } = ofPromises.get(promise) ?? {};
      // A runner that awaits the news of a test's start goes on as that test.
      const settler = scope.isTest ? undefined : settledIn.get(awaited);
      resume(settler?.isTest && settler.isOpen ? settler : scope);
    },
  });
}

/** The tests that run, without those that only wait for a part of theirs. */
function runningTests() {
  const parents = new Set(Array.from(open.values(), (scope) => scope.parent));
  return [...open.values()].filter((scope) => scope.isTest && !parents.has(scope));
}

/** `key` is the runner's own object for it. @type {(key: object, start: Start, isRetry?: boolean) => void} */
function start(key, { runner, file, names, isTest, timeout, line, within, isConcurrent }, isRetry = false) {
  if (open.has(key)) return resume(open.get(key));
  const name = [pathInPackage(file), isTest, ...names].join("\n");
  if (!isRetry) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
  const id = (hash(`${name}\n${namesakes.get(name)}`) | 1) >>> 0;
  const parent = open.get(within);
  const scope = known.get(id) ?? newScope(id, { isTest, isOwn: isTest, parent });
  [scope.timeout, scope.isOpen] = [timeout, true];
  const other = runningTests().find((test) => test !== parent);
  // No hook hears of what a test has awaited before its promises are followed.
  if (other || (isTest && isConcurrent)) followPromises(other ?? current);
  known.set(id, scope);
  open.set(key, scope);
  onBoundary();
  switchTo(scope, isTest && !other ? Note.START : Note.SWITCH);
  tell(id, {
    start: {
      runner,
      file,
      names,
      isTest,
      timeout: milliseconds(timeout),
      line,
      isConcurrent: Boolean(other),
    },
  });
}

/** @param {number | undefined} timeout */
const milliseconds = (timeout) => (timeout > 0 && timeout < 2 ** 31 ? Math.ceil(timeout) : null);

/** For a hook that fails while its suite goes on. @type {(key: object, error: unknown, timeout?: number) => void} */
function fail(key, error, timeout) {
  const scope = open.get(key) ?? root;
  tell(scope.id, {
    failure: { error: describeError(error), timeout: milliseconds(timeout ?? scope.timeout) },
  });
}

/** @type {(key: object, end?: End) => void} */
function end(key, { failed, error, timeout, isSkipped = false, isRetried = false } = {}) {
  const scope = open.get(key);
  if (!scope) return;
  if (failed && !isSkipped) fail(key, error, timeout);
  tell(scope.id, { end: { isSkipped, isRetried } });
  open.delete(key);
  scope.isOpen = false;
  if (!isRetried) known.delete(scope.id);
  if (stopFollowing && ![...open.values()].some((each) => each.isTest)) {
    stopFollowing();
    stopFollowing = undefined;
  }
  onBoundary();
  const around = [...open.values()].findLast((each) => !stopFollowing || !each.isTest);
  switchTo(scope.parent ?? around ?? root);
}

module.exports = {
  currentScope: () => current,
  end,
  enterFile,
  enterProcess,
  fail,
  resume,
  start,
  /** @param {() => void} listener */
  watchBoundaries: (listener) => void boundaryListeners.push(listener),
};
