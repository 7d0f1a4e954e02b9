// The promise jobs that have yet to run. The engine cannot list them, so each is noted as it is attached.
"use strict";

const host = require("../host");
const makers = require("./makers");

/** @typedef {import("./tracing").Named} Named */

/**
 * @typedef {object} Reaction
 * @property {object} [promise] That of `queueMicrotask` has none.
 * @property {import("./makers").Maker} [maker] Of the promise, if that only wraps a thenable.
 * @property {Named[]} jobs For a value and for an error, or one for both.
 * @property {Named} [waiter] What the program would say is waiting, if anything.
 * @property {object} [result] Of the combinator that attached it, which may settle without it.
 * @property {Moment} attached
 * @property {boolean} wasPending
 */
/** @typedef {{ step: number, count: number }} Moment */

const MOST_KEPT = 20000;
const MOST_FOLLOWED = 100;

/** @type {Set<Reaction>} */
const waiting = new Set();
/** The engine does not tell of every rejection. @type {WeakMap<object, Moment>} */
const fulfilments = new WeakMap();
/** For each promise that has been resolved with a thenable, that one if it is a promise. @type {WeakMap<object, object | undefined>} */
const followed = new WeakMap();
let [step, count] = [0, 0];

/** @returns {Moment} */
const now = () => ({ step, count: count++ });

/** @param {number} number */
exports.beginStep = (number) => void (step = number);

/** @type {(promise: object | undefined, jobs?: Named[]) => Reaction} */
exports.attach = (promise, jobs = []) => {
  const reaction = { promise, jobs, waiter: jobs[0], attached: now(), wasPending: host.isPending(promise) };
  if (waiting.size < MOST_KEPT) waiting.add(reaction);
  return reaction;
};

/** @param {Reaction} reaction */
exports.noteRun = (reaction) => void waiting.delete(reaction);

/** @param {object} promise */
exports.noteFulfilled = (promise) => void fulfilments.set(promise, now());

/** @param {object} promise */
exports.fulfilledIn = (promise) => fulfilments.get(promise)?.step;

/** @type {(follower: object, source?: object) => void} */
exports.noteFollower = (follower, source) => void followed.set(follower, source);

/** A promise that follows another is not to blame. Two may follow each other. @param {object} promise */
function sourceOf(promise) {
  for (let left = MOST_FOLLOWED; left > 0 && makers.of(followed.get(promise)); left--)
    promise = followed.get(promise);
  return promise;
}

/** Those in the queue, each with the step that put it there if that is known. */
exports.unrun = () => {
  const queued = [...waiting].filter(({ promise, jobs }) => jobs.length > 0 && !host.isPending(promise));
  const timed = queued.map(({ promise, jobs, attached, wasPending }) => ({
    job: promise && host.inspectPromise(promise)[0] === "rejected" ? jobs.at(-1) : jobs[0],
    moment: wasPending ? fulfilments.get(promise) : attached,
  }));
  timed.sort((one, other) => (one.moment?.count ?? count) - (other.moment?.count ?? count));
  return timed.map(({ job: { what, code, call }, moment }) => [moment?.step, [what, code, call]]);
};

exports.stuck = () =>
  [...waiting]
    .filter(
      ({ promise, waiter, result = promise }) => waiter && host.isPending(promise) && host.isPending(result),
    )
    .map(({ promise, maker, waiter: { what, code, call } }) => {
      const source = sourceOf(promise);
      return [[what, code, call], (source === promise && maker) || makers.of(source), followed.has(source)];
    });
