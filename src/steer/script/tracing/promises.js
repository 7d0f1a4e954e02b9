// Makes a step of each promise job, and names those that the user's code has attached.
"use strict";

const { promiseHooks } = require("v8");
const { harmless, wrap } = require("../hidden.js");
const { callerNow, lookForSettler, nameOfWork, subjectOf } = require("./calls.js");
const { begin, callbackStep, currentStep, end, isTracing, show } = require("./steps.js");
const { hideThrowaways, noteChild } = require("./throwaways.js");

/**
 * @typedef {import("./steps.js").Step} Step
 * @typedef {import("./calls.js").Subject} Subject
 *
 * @typedef {object} Known
 * @property {import("./calls.js").Call} [call]
 * @property {boolean} [isOwn] The user's own code has made it.
 * @property {Step} [settledIn]
 * @property {Step} [ranIn] The job of its reaction.
 * @property {string} [maker] Stands for the function that has made it.
 * @property {Known} [awaited] It stands for a reaction to that promise, until the job of that has run.
 * @property {Step} [madeIn]
 * @property {Subject} [subject] That of the reaction's job.
 * @property {Subject} [waiter] What the program would say is waiting.
 */

const MOST_WAITING = 20_000;
/** Each look at the stack takes ten microseconds. Later promises of one step have no line unless they are reactions. */
const MOST_PLACED = 20_000;
const COMBINATORS = /^(all|allSettled|any|race)$/;

/** @type {WeakMap<object, Known>} */
const promises = new WeakMap();
/** The user's reactions that have yet to run. @type {Set<Known>} */
const waiting = new Set();
/** The call of `then`, `catch` or `finally` that is under way. @type {{ caller?: import("./calls.js").Caller, subject?: Subject, waiter?: Subject, follower?: object } | undefined} */
let attaching;
/** @type {Known | undefined} */
let latest;
let madeInThisStep = 0;
/** The running job makes this promise follow another. @type {object | undefined} */
let follower;
/** @type {Promise<void>} */
let firstJob;
/** A `vm` context with a queue of its own runs its jobs within the step that has called it. */
let isNested = false;
/** The step that has queued the latest job. @type {Step | undefined} */
let latestCause;
/** For each async function, the step in which it has last gone on. @type {Map<string, Step>} */
const resumptions = new Map();

/** @param {object} promise */
function knownOf(promise) {
  if (!promises.has(promise)) promises.set(promise, {});
  return promises.get(promise);
}

/** @type {(promise: object, parent?: object) => void} */
function notePromise(promise, parent) {
  if (parent) noteChild(promise, parent, attaching !== undefined, attaching?.follower);
  if (!isTracing()) return;
  const step = currentStep();
  madeInThisStep = latest?.madeIn === step ? madeInThisStep + 1 : 0;
  const isPlaced = parent || madeInThisStep < MOST_PLACED;
  const caller = attaching ? attaching.caller : isPlaced ? callerNow() : undefined;
  /** @type {Known} */
  const own = {
    call: caller?.call ?? step.task.call,
    isOwn: caller?.isDirect,
    madeIn: step,
    maker: caller?.position,
  };
  if (parent) own.awaited = knownOf(parent);
  if (parent && attaching) {
    Object.assign(own, { subject: attaching.subject, waiter: attaching.waiter });
  } else if (parent && caller?.isDirect && caller.callees.length === 0) {
    const what = `${caller.within ? `\`${caller.within}\`` : "the code"} after \`await\``;
    own.waiter = own.subject = { what, at: caller.call.place, isOfCode: true };
    // V8 first wraps what is no promise in one, whose parent is that of the async function.
    if (own.awaited === latest && latest.awaited && latest.subject?.isOfCode) forgetReaction(latest);
  }
  if (own.subject && waiting.size < MOST_WAITING) waiting.add(own);
  promises.set(promise, (latest = own));
}

/** @param {Known} own */
function forgetReaction(own) {
  waiting.delete(own);
  own.awaited = own.subject = own.waiter = undefined;
}

/**
 * No hook tells when a promise is resolved with a thenable. That was not before the last job was queued, since jobs run
 * in order, and mostly it was when a handler or an async function returned.
 * @param {Known} own
 */
function resolverOf({ madeIn, ranIn, maker }) {
  const known = [ranIn, resumptions.get(maker), madeIn, latestCause, callbackStep()].filter(Boolean);
  return known.reduce((one, other) => (other.index > one.index ? other : one));
}

/** @param {object} promise */
function noteJob(promise) {
  isNested = currentStep().isOpen && !(promise instanceof Promise);
  if (promise === firstJob || isNested) return;
  const own = promises.get(promise) ?? {};
  const { call, awaited, madeIn, subject, maker } = own;
  const task = { kind: /** @type {const} */ ("job"), call, what: nameOfWork(call) };
  follower = madeIn && !awaited ? promise : undefined;
  if (follower) {
    const following = own.isOwn
      ? { what: "a promise starting to follow another", at: call.place }
      : undefined;
    return begin({ ...task, cause: resolverOf(own), subject: following });
  }
  const settledIn = awaited?.settledIn?.index > madeIn?.index ? awaited.settledIn : undefined;
  latestCause = settledIn ?? madeIn ?? latestCause;
  forgetReaction(own);
  begin({
    ...task,
    cause: settledIn ?? madeIn,
    subject,
    awaited: subject && { madeAt: awaited.call?.place, settledIn },
  });
  own.ranIn = currentStep();
  if (subject?.isOfCode) resumptions.set(maker, own.ranIn);
}

function watchPromises() {
  // Its end is the first sign that the main script has ended. It comes before all other jobs, and so moves none.
  firstJob = Promise.resolve().then();
  promiseHooks.createHook({
    init: harmless(notePromise),
    settled: harmless((promise) => {
      if (!isTracing()) return;
      lookForSettler();
      knownOf(promise).settledIn = currentStep();
    }),
    before: harmless(noteJob),
    after: harmless(() => {
      follower = undefined;
      if (currentStep().isOpen && !isNested) end();
    }),
  });
  hideThrowaways();
}

/** Which handler runs, if any, shows only when it is called. @type {(handler: Function, subject: Subject) => Function} */
const announcing = (handler, subject) =>
  function (/** @type {unknown[]} */ ...args) {
    harmless(show)(subject);
    return Reflect.apply(handler, undefined, args);
  };

/** Gives the arguments to call `method` with. @type {(method: string, handlers: unknown[]) => unknown[]} */
function beginAttaching(method, handlers) {
  const caller = isTracing() ? callerNow() : undefined;
  attaching = { caller, follower: caller ? undefined : follower };
  const { isOwn, call: maker } = promises.get(attaching.follower) ?? {};
  if (isOwn)
    attaching.subject = { what: "a promise taking the result of the one it follows", at: maker.place };
  follower = undefined;
  if (!caller?.isDirect) return handlers;
  const { call, callees } = caller;
  if (COMBINATORS.test(callees[0])) {
    attaching.subject = { what: `\`Promise.${callees[0]}\` taking one of its results`, at: call.place };
    return handlers;
  }
  const what = `the \`${method}\` callback`;
  attaching.subject = { what: `passing over ${what}`, at: call.place };
  return handlers.map((handler) => {
    if (typeof handler !== "function") return handler;
    const subject = subjectOf(what, handler, call);
    attaching.waiter ??= subject;
    return announcing(handler, subject);
  });
}

/** @param {typeof globalThis} global */
function watchThen({ Promise }) {
  for (const method of ["then", "catch", "finally"]) {
    wrap(Promise.prototype, method, (original, promise, handlers) => {
      // `catch` and `finally` call `then`.
      if (attaching) return Reflect.apply(original, promise, handlers);
      harmless(() => void (handlers = beginAttaching(method, handlers)))();
      try {
        return Reflect.apply(original, promise, handlers);
      } finally {
        attaching = undefined;
      }
    });
  }
}

module.exports = { unrunReactions: () => waiting, watchPromises, watchThen };
