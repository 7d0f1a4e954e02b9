// Tells the user's calls of `Math.random` and `Date` from the runner's, and keeps a tally of them for each test.
"use strict";

const { framesNow, isRunnersFile, isUsersFile, pathInPackage } = require("./frames.js");
const { hash, settings, status } = require("./notes.js");
const { FRAMES_OF_A_LINE, callOf } = require("./resources.js");
const { currentScope } = require("./scopes.js");

/**
 * @typedef {object} Tally
 * @property {number} scope
 * @property {string} name It is the same when the test runs alone, and differs between any two that run.
 * @property {string} [file]
 * @property {number} own How many calls have been found to be the user's, and how many not.
 * @property {number} others
 *
 * @typedef {object} Caller
 * @property {import("./source-maps.js").Place[]} places
 * @property {string} [loading] The package that has made the call as it loads, as faker does for its own seed.
 * @property {number} line Stands for the innermost place.
 */

/** Each look at the stack takes some microseconds, and a test may make millions of calls. */
const MOST_OWN = 200;
const MOST_OTHERS = 3000;
const FRAMES_OF_A_CALLER = 20;
const LOADERS =
  /^node:internal\/modules\/|\/jest-runtime\/|\/(module-evaluator|module-runner|vite-node\/dist\/client)\.m?js$/;
/** How often these call depends on their caches. */
const COMPILERS =
  /\/node_modules\/(@babel|@swc|@jridgewell|typescript|ts-node|tsx|source-map(-js|-support)?|istanbul-[\w-]+)\//;
const PACKAGE = /.*\/node_modules\/((@[^/]+\/)?[^/]+)/;

const loop = status();

/** `undefined` for the runner's own. @type {(frames: ReturnType<typeof framesNow>) => { loading?: string } | undefined} */
function whose(frames) {
  const direct = frames.filter(({ frame }) => !frame.isAsync());
  const end = direct.findIndex(({ file }) => isUsersFile(file) || LOADERS.test(file));
  const [inner, scope] = [end < 0 ? direct : direct.slice(0, end), currentScope()];
  const isCalledByTheUser = end >= 0 && isUsersFile(direct[end].file);
  // A fake clock starts from the real date.
  if (isCalledByTheUser && inner.some(({ frame }) => frame.getFunctionName()?.endsWith("useFakeTimers")))
    return {};
  if (inner.some(({ file }) => isRunnersFile(file) || COMPILERS.test(file))) return undefined;
  if (isCalledByTheUser) return {};
  if (inner.length === 0) return undefined;
  if (end < 0) return scope.isOwn ? {} : undefined;
  const isForTheUser =
    scope.isOwn || scope.file !== undefined || frames.some(({ file }) => isUsersFile(file));
  const loading = PACKAGE.exec(inner.at(-1).file)?.[1];
  return isForTheUser && loading ? { loading } : undefined;
}

/** Gives a function for the tally of the scope that runs. @type {<T>(more: (name: string) => T) => () => Tally & T} */
function tallies(more) {
  const all = new WeakMap();
  return () => {
    const scope = currentScope();
    const { id, file } = scope;
    if (!all.has(scope) || all.get(scope).file !== file) {
      const isNamed = !loop.isInherited && (id % 2 === 1 || file !== undefined);
      const name = `${id} ${isNamed ? "" : loop.name} ${file === undefined ? "" : pathInPackage(file)}`;
      all.set(scope, { scope: id, name, file, own: 0, others: 0, ...more(name) });
    }
    return all.get(scope);
  };
}

/**
 * Of the call that is being made: `false` for the runner's, and `undefined` once the tally is too long to look.
 * @type {(tally: Tally) => Caller | false | undefined}
 */
function callerNow(tally) {
  if (tally.own >= MOST_OWN || tally.others >= MOST_OTHERS) return undefined;
  try {
    const frames = framesNow(FRAMES_OF_A_CALLER);
    const owner = whose(frames);
    if (owner) {
      tally[owner.loading ? "others" : "own"]++;
      const { places } = callOf(settings.explains ? framesNow(FRAMES_OF_A_LINE) : frames);
      return { ...owner, places, line: hash(`${owner.loading} ${places[0]?.file}:${places[0]?.line}`) };
    }
  } catch {
    // The stack is nearly full.
  }
  tally.others++;
  return false;
}

module.exports = { callerNow, isInherited: loop.isInherited, tallies };
