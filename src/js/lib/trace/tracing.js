// Names each promise job as it runs, without changing how many jobs there are.
"use strict";

const host = require("../host");
const stack = require("../errors/stack");
const awaits = require("../loop/awaits");
const tasks = require("../loop/tasks");

/** @typedef {import("../errors/stack").Site} Site */

/**
 * @typedef {object} Named
 * @property {string} what
 * @property {Site} [code] Where the program's code in it is.
 * @property {Site} [call] The call that attached it to its promise.
 * @property {[made: Site | undefined, wasPending: boolean, settledIn: number | undefined]} [awaited]
 * @property {boolean} [isHidden] It runs none of the program's code, as far as is known.
 */

/** The job that is running. @type {Named | undefined} */
let job;
let step = 0;
/** @type {Map<object, { site: Site, settledIn?: number }>} */
const promises = new Map();
/** Where a promise or a thenable was last returned or awaited. @type {WeakMap<object, { site: Site, how: string }>} */
const handedOver = new WeakMap();
/** The promises that `finally` makes for itself, and where it was called. @type {WeakMap<object, Site>} */
const restorers = new WeakMap();
/** The method that is calling `then` on the program's behalf. */
let caller = "";
/** The running job makes one promise follow another, and has yet to call its `then`. */
let isFollowing = false;

/** @type {(offset: number) => Site} */
const siteAt = (offset) => ["", offset, 0, ""];

/** @type {(what: string, site: Site | undefined) => Named} */
const hidden = (what, site) => ({ what, code: site, call: site, isHidden: true });

/** @type {(value: any, site: Site | undefined, how: string) => any} */
function handOver(value, site, how) {
  if (site && Object(value) === value) handedOver.set(value, { site, how });
  return value;
}

/** @type {(promise: any) => Named["awaited"]} */
function describePromise(promise) {
  const { site, settledIn } = promises.get(promise) ?? {};
  return [site, host.isPending(promise), settledIn];
}

/** @type {(handler: any, method: string, call: Site | undefined) => Named} */
function nameHandler(handler, method, call) {
  if (typeof handler !== "function") return hidden(`passing over the \`${method}\` callback`, call);
  const code = stack.siteOfFunction(tasks.standsFor.get(handler) ?? handler);
  if (method.startsWith("Promise.")) return hidden(`\`${method}\` taking one of its results`, call);
  if (!code && !call) return hidden("a promise job of Node's own", undefined);
  return {
    what: `the \`${method}\` callback${code?.[3] ? ` \`${code[3]}\`` : ""}`,
    code: code ?? call,
    call,
    isHidden: !code,
  };
}

/** @type {(handler: any, named: Named, passes: (value: unknown) => unknown) => Function} */
const announcing = (handler, named, passes) => (/** @type {unknown} */ value) => {
  job ??= named;
  return typeof handler === "function" ? handOver(handler(value), named.code, "returned") : passes(value);
};

/** @type {(object: any, name: string, wrap: (original: Function, self: any, values: any[]) => unknown) => void} */
function intercept(object, name, wrap) {
  const original = object[name];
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
  if (isFollowing && !call) {
    isFollowing = false;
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
    const name = (/** @type {unknown} */ handler) => ({
      ...(own ?? nameHandler(finalizer ?? handler, caller || "then", call)),
      awaited,
    });
    const derived = then.call(
      promise,
      announcing(onValue, name(onValue), (value) => value),
      announcing(onError, name(onError), (error) => {
        throw error;
      }),
    );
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
    intercept(Promise, name, (original, self, values) =>
      calling(`Promise.${name}`, () => original.apply(self, values)),
    );
  }
  intercept(globalThis, "queueMicrotask", (queue, _, [callback]) => {
    if (typeof callback !== "function") return queue(callback);
    return queue(
      announcing(
        () => callback(),
        nameHandler(callback, "queueMicrotask", stack.callerSite()),
        () => {},
      ),
    );
  });
}

/** Code that no call announces, such as a thenable's, shows itself by what it does. @param {Site} [site] */
function noteRunningCode(site) {
  if (!site || (job && !job.isHidden)) return;
  job = {
    ...job,
    what: job?.what ?? `${site[3] ? `\`${site[3]}\`` : "code"} resuming`,
    code: site,
    isHidden: false,
  };
}

exports.start = () => {
  tasks.added = new Map();
  interceptPromises();
  awaits.watch((offset, promise, value) => {
    const site = siteAt(offset);
    const awaited =
      promise === value || host.isPending(promise)
        ? describePromise(promises.has(Object(value)) ? value : promise)
        : undefined;
    handOver(value, site, "awaited");
    if (promise !== value) promises.set(promise, { site });
    const named = { what: host.resumptionAt(offset), code: site, call: site, awaited };
    return () => (job = named);
  });
  awaits.onUnwrapping = (offset) => (job ??= hidden("`for await` unwrapping an item", siteAt(offset)));
  host.instrumentation.give = (/** @type {unknown} */ value, /** @type {number} */ offset) =>
    handOver(value, siteAt(offset), "returned");
  host.instrumentation.resume = (/** @type {number} */ offset) =>
    (job ??= { what: host.resumptionAt(offset), code: siteAt(offset) });
  tasks.onQueued = noteRunningCode;
  for (const name of ["print", "printError"]) {
    intercept(host, name, (native, _, values) => {
      if (!job || job.isHidden) noteRunningCode(stack.callerSite());
      return native(...values);
    });
  }
};

/** @param {number} number */
exports.beginStep = (number) => {
  [job, step, isFollowing] = [undefined, number, false];
  tasks.added.clear();
};

exports.takeJob = () => {
  const { what, code, call, awaited } = job ?? hidden("a promise job of Node's own", undefined);
  return [[what, code, call], awaited];
};

/** @param {string} what */
exports.nameJob = (what) => (job = { what, code: [host.mainName, 1, 1, ""] });

/** The job that calls `then` on what `follower` was resolved with. @param {object} follower */
exports.noteThenable = (follower) => {
  job = hidden("calling a thenable's `then`", promises.get(follower)?.site);
  isFollowing = true;
};

/** @param {object} promise */
exports.notePromise = (promise) => {
  const site = awaits.isMarking ? undefined : stack.callerSite();
  if (site) promises.set(promise, { site });
};

/** @param {object} promise */
exports.noteFulfilled = (promise) => {
  const known = promises.get(promise);
  if (known) known.settledIn = step;
};

exports.unsettled = () =>
  [...promises]
    .filter(([promise]) => host.isPending(promise))
    .map(([, { site }]) => ["whatever awaits the promise made", site, undefined]);
