// Tells the user's calls of `Math.random` and `Date` from the runner's, and keeps a tally of them for each test.
"use strict";

const { framesNow, isRunnersFile, isUsersFile, pathInPackage } = require("./frames.js");
const { identity, settings } = require("./notes.js");
const { FRAMES_OF_A_LINE, callOf } = require("./resources.js");
const { currentScope } = require("./scopes.js");

/**
 * @typedef {object} Tally
 * @property {number} scope
 * @property {string} name It is the same when the test runs alone, and differs between any two that run.
 * @property {string} [file]
 * @property {number} own How many calls have been found to be the user's, and how many not.
 * @property {number} others
 */

/** Each look at the stack takes some microseconds, and a test may make millions of calls. */
const MOST_OWN = 200;
const MOST_OTHERS = 3000;
const FRAMES_OF_A_CALLER = 20;
/** A package that the user's code loads is the user's, but the work of loading it is not. */
const LOADERS = /^node:internal\/modules\/|\/node_modules\/(@babel|@swc|@jridgewell|typescript|ts-node|tsx|pirates|source-map(-js|-support)?|istanbul-[\w-]+|append-transform)\//;

const loop = identity();

/** @param {ReturnType<typeof framesNow>} frames */
function isOfTheUser(frames) {
  const direct = frames.filter(({ frame }) => !frame.isAsync());
  const user = direct.findIndex(({ file }) => isUsersFile(file));
  const between = user < 0 ? direct : direct.slice(0, user);
  // A fake clock starts from the real date.
  if (between.some(({ frame }) => frame.getFunctionName()?.endsWith("useFakeTimers"))) return user >= 0;
  const isCalledByThem = user >= 0 || (between.length > 0 && currentScope().isOwn);
  return isCalledByThem && !between.some(({ file }) => isRunnersFile(file) || LOADERS.test(file));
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
 * The places of the call that is being made, if it is the user's. It gives `undefined` once the tally is too long to look.
 * @type {(tally: Tally) => import("./source-maps.js").Place[] | false | undefined}
 */
function placesOfTheCall(tally) {
  if (tally.own >= MOST_OWN || tally.others >= MOST_OTHERS) return undefined;
  try {
    const frames = framesNow(FRAMES_OF_A_CALLER);
    if (isOfTheUser(frames)) {
      tally.own++;
      return callOf(settings.explains ? framesNow(FRAMES_OF_A_LINE) : frames).places;
    }
  } catch {
    // The stack is nearly full.
  }
  tally.others++;
  return false;
}

module.exports = { isInherited: loop.isInherited, placesOfTheCall, tallies };
