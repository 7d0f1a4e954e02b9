// Names each promise job as it runs, without changing how many jobs there are.
"use strict";

const host = require("../host");
const stack = require("../errors/stack");
const awaits = require("../loop/awaits");
const tasks = require("../loop/tasks");
const makers = require("./makers");
const names = require("./names");
const reactions = require("./reactions");
const revision = require("./revision");
const waits = require("./waits");

/** @typedef {import("../errors/stack").Site} Site */

/**
 * @typedef {object} Named
 * @property {string} what
 * @property {Site} [code] Where the program's code in it is.
 * @property {Site} [call] The call that attached it to its promise.
 * @property {[made: Site | undefined, wasPending: boolean, settledIn: number | undefined]} [awaited]
 * @property {boolean} [isHidden] It runs none of the program's code, as far as is known.
 */

const OWN_JOB = "a promise job of Node's own";
/** The methods that call `then` on the program's behalf. */
const METHODS = /^(then|catch|finally|all|allSettled|any|race)$/;
/** Finding the call outside packages that has led to a promise is slow. Later ones get the innermost call. */
const MOST_PROMISES_WATCHED = 20_000;
let promisesMade = 0;

/** The job that is running. @type {Named | undefined} */
let job;
/** Where each was made, outside the program's packages if that can be. @type {WeakMap<object, Site>} */
const promises = new WeakMap();
/** Where a promise or a thenable was last returned or awaited. @type {WeakMap<object, { site: Site, how: string }>} */
const handedOver = new WeakMap();
/** The promises that `finally` makes for itself, and where it was called. @type {WeakMap<object, Site>} */
const restorers = new WeakMap();
/** The method that is calling `then` on the program's behalf. */
let caller = "";
/** The reactions that the running combinator has attached. @type {import("./reactions").Reaction[]} */
let members = [];
/** The running job makes this promise follow another, and has yet to call that one's `then`. @type {object | undefined} */
let follower;

const { siteAt } = stack;

/** @type {(what: string, site: Site | undefined) => Named} */
const hidden = (what, site) => ({ what, code: site, call: site, isHidden: true });

/** @type {(value: any, site: Site | undefined, how: string) => any} */
function handOver(value, site, how) {
  if (site && Object(value) === value) handedOver.set(value, { site, how });
  return value;
}

/** @param {object} promise */
const madeAt = (promise) => promises.get(promise) ?? makers.of(promise)?.[1];

/** @type {(promise: any) => Named["awaited"]} */
function describePromise(promise) {
  return [madeAt(promise), host.isPending(promise), reactions.fulfilledIn(promise)];
}

/** @type {(given: any, method: string, call: Site | undefined) => Named} */
function nameHandler(given, method, call) {
  const handler = tasks.originalOf(given);
  if (typeof handler !== "function") return hidden(`passing over the \`${method}\` callback`, call);
  const code = names.siteOf(handler);
  if (method.startsWith("Promise.")) return hidden(`\`${method}\` taking one of its results`, call);
  if (!code && (!call || !names.isOfProgram(handler))) return hidden(OWN_JOB, call);
  return {
    what: names.withName(`the \`${method}\` callback`, handler),
    code: code ?? call,
    call,
    isHidden: !code,
  };
}

/** @type {(handler: any, reaction: import("./reactions").Reaction, isForError: boolean) => Function} */
const announcing = (handler, reaction, isForError) => (/** @type {unknown} */ value) => {
  const named = reaction.jobs[Number(isForError)];
  reactions.noteRun(reaction);
  job ??= named;
  if (typeof handler === "function") return handOver(handler(value), named.code, "returned");
  if (isForError) throw value;
  return value;
};

/** @type {(object: any, name: string, wrap: (original: Function, self: any, values: any[]) => unknown) => void} */
function intercept(object, name, wrap) {
  // What the profile lacks is missing, or behind a getter.
  const original = Object.getOwnPropertyDescriptor(object, name)?.value;
  if (original === undefined) return;
  const named = {
    [name](/** @type {any[]} */ ...values) {
      return wrap(original, this, values);
    },
  };
  object[name] = Object.defineProperty(named[name], "length", { value: original.length });
}

/** @type {(label: string, work: () => unknown) => unknown} */
function calling(label, work) {
  const outer = caller;
  caller = label;
  try {
    return work();
  } finally {
    caller = outer;
  }
}

/**
 * The job of a `then` that the engine calls by itself, if this is one.
 * @type {(promise: object, call: Site | undefined) => Named | undefined}
 */
function nameOwnReaction(promise, call) {
  if (follower && !call) {
    reactions.noteFollower(follower, promise);
    follower = undefined;
    const restored = restorers.get(promise);
    const { site = job.code, how = "" } = restored ? { site: restored } : (handedOver.get(promise) ?? {});
    const followed = how ? `the ${how} one` : "another";
    job = hidden(`a promise starting to follow ${followed}`, site);
    return hidden(`a promise taking the result of ${how ? followed : "the one it follows"}`, site);
  }
  const isRestoring = !call && job?.what.startsWith("the `finally`");
  return isRestoring ? hidden("`finally` bringing back the earlier result", job.call) : undefined;
}

function interceptPromises() {
  intercept(Promise.prototype, "then", (then, promise, [onValue, onError]) => {
    const call = stack.callerSite();
    const [own, awaited] = [nameOwnReaction(promise, call), describePromise(promise)];
    const reaction = reactions.attach(promise);
    if (caller.startsWith("Promise.")) members.push(reaction);
    const derived = then.call(
      promise,
      announcing(onValue, reaction, false),
      announcing(onError, reaction, true),
    );
    const [method, callee] = [caller || "then", makers.of(derived)?.[0]];
    const handlers = [onValue, onError].map((handler) => finalizer ?? handler);
    // Some other part of Node's API is at work, on the program's call.
    const isOfNode = callee !== undefined && !METHODS.test(callee) && !handlers.some(names.siteOf);
    const name = (/** @type {unknown} */ handler) =>
      own ?? (isOfNode ? hidden(OWN_JOB, call) : nameHandler(handler, method, call));
    reaction.jobs = handlers.map((handler) => ({ ...name(handler), awaited }));
    const waiter = method.startsWith("Promise.")
      ? hidden(`\`${method}\``, call)
      : reaction.jobs[typeof onValue === "function" ? 0 : 1];
    if (call && !own && !isOfNode && waiter.what !== OWN_JOB) reaction.waiter = waiter;
    if (own?.what.startsWith("`finally`")) restorers.set(derived, own.call);
    return derived;
  });
  /** The engine hands `then` functions of its own that call this one. @type {unknown} */
  let finalizer;
  intercept(Promise.prototype, "finally", (original, promise, values) => {
    [finalizer] = values;
    try {
      return calling("finally", () => original.apply(promise, values));
    } finally {
      finalizer = undefined;
    }
  });
  intercept(Promise.prototype, "catch", (original, promise, values) =>
    calling("catch", () => original.apply(promise, values)),
  );
  for (const name of ["all", "allSettled", "any", "race"]) {
    intercept(Promise, name, (original, self, values) => {
      const outer = members;
      const own = (members = []);
      const result = calling(`Promise.${name}`, () => original.apply(self, values));
      for (const member of own) member.result = result;
      members = outer;
      return result;
    });
  }
  intercept(globalThis, "queueMicrotask", (queue, _, [callback]) => {
    if (typeof callback !== "function") return queue(callback);
    const reaction = reactions.attach(undefined, [
      nameHandler(callback, "queueMicrotask", stack.callerSite()),
    ]);
    return queue(announcing(() => callback(), reaction, false));
  });
}

/**
 * Code that no call announces, such as a thenable's or a stream's, shows itself by what it does.
 * @param {{ what: string, code?: Site }} [listener] It is about to run.
 */
function noteRunningCode(listener) {
  if (revision.hasCode() || (job && !job.isHidden)) return;
  const entry = stack.entrySite();
  const code = entry ?? listener?.code;
  if (!code) return;
  const runner = entry
    ? `a promise job that runs ${entry[3] ? `\`${entry[3]}\`` : "the code"}`
    : listener.what;
  job = { ...job, what: job && job.what !== OWN_JOB ? job.what : runner, code, isHidden: true };
  revision.noteCode(code);
}

/** @type {(emitter: object, event: string | symbol, listeners: Function[]) => void} */
function noteEmit(emitter, event, listeners) {
  revision.noteEvent(event);
  const first = listeners.map((listener) => waits.nameListener(emitter, event, listener)).find(Boolean);
  if (first) noteRunningCode(first);
}

/** @type {(type: string, listener: unknown) => void} */
function noteDispatch(type, listener) {
  noteRunningCode({
    what: names.withName(`the \`${type}\` listener`, listener),
    code: names.siteOf(listener),
  });
}

exports.start = () => {
  tasks.added = new Map();
  // The parts of Node's API take this as they are loaded.
  const { noteStream, noteListener, noteCall } = waits;
  const { retitle, noteOwnCallback, noteCode } = revision;
  host.tracer = {
    noteStream,
    noteListener,
    noteCall,
    noteEmit,
    noteDispatch,
    retitle,
    noteOwnCallback,
    noteCode,
  };
  interceptPromises();
  require("../loop/promise-hooks").add({
    init: notePromise,
    fulfilled(promise) {
      reactions.noteFulfilled(promise);
      noteRunningCode();
    },
    thenable: noteThenable,
  });
  awaits.watch((offset, promise, value) => {
    const site = siteAt(offset);
    const awaited =
      promise === value || host.isPending(promise)
        ? describePromise(host.isPending(value) || promises.has(Object(value)) ? value : promise)
        : undefined;
    handOver(value, site, "awaited");
    if (promise !== value) promises.set(promise, site);
    const named = { what: host.resumptionAt(offset), code: site, call: site, awaited };
    const reaction = reactions.attach(promise, [named]);
    if (promise !== value) reaction.maker = ["await", site];
    return () => {
      reactions.noteRun(reaction);
      job = named;
    };
  });
  awaits.onUnwrapping = (offset) => (job ??= hidden("`for await` unwrapping an item", siteAt(offset)));
  host.instrumentation.give = (/** @type {unknown} */ value, /** @type {number} */ offset) =>
    handOver(value, siteAt(offset), "returned");
  host.instrumentation.resume = (/** @type {number} */ offset) =>
    offset >= 0 &&
    (job ??= { what: host.resumptionAt(offset), code: stack.entrySite(), call: siteAt(offset) });
  tasks.onQueued = (site) => site && noteRunningCode();
  for (const name of ["print", "printError"]) {
    intercept(host, name, (native, _, values) => {
      noteRunningCode();
      return native(...values);
    });
  }
};

/** @param {number} number */
exports.beginStep = (number) => {
  job = follower = undefined;
  reactions.beginStep(number);
  revision.beginStep();
  tasks.added.clear();
};

exports.takeJob = () => {
  const { what, code, call, awaited } = job ?? hidden(OWN_JOB, undefined);
  return [[what, code, call], awaited];
};

/** @param {string} what */
exports.nameJob = (what) => (job = { what, code: [host.mainName ?? "", 1, 1, "", undefined] });

/** The job that calls `then` on what `promise` was resolved with. @param {object} promise */
function noteThenable(promise) {
  job = hidden("calling a thenable's `then`", madeAt(promise));
  reactions.noteFollower(promise);
  follower = promise;
}

/** @param {object} promise */
function notePromise(promise) {
  const site = awaits.isMarking || promisesMade++ >= MOST_PROMISES_WATCHED ? undefined : stack.callerSite();
  if (site) promises.set(promise, site);
}
