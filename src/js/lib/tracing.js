// Learns what it can of each promise job as it runs, without changing how many jobs there are.
"use strict";

const host = require("./host");
const stack = require("./stack");
const tasks = require("./tasks");

/** @typedef {import("./stack").Site} Site */

/**
 * What a job is, where its code is, and the call that attached it.
 * @typedef {[string, Site | undefined, Site | undefined]} Job
 */

/** @type {Job | undefined} */
let job;
/**
 * The promises that `finally` makes for itself, and where it was called.
 * @type {WeakMap<object, Site>}
 */
const restorers = new WeakMap();
/** @type {Map<Promise<unknown>, Site>} */
const promises = new Map();
/** The method that is calling `then` on the program's behalf. */
let caller = "";

/** @type {(handler: any, method: string, site: Site | undefined, pass: Function, hidden?: Job) => Function} */
function announcing(handler, method, site, pass, hidden) {
  return (/** @type {unknown} */ value) => {
    const code = stack.siteOfFunction(handler);
    if (!site && !code) job ??= hidden;
    else if (typeof handler !== "function") job ??= [`passing over the \`${method}\` callback`, site, site];
    else if (code?.[3]) job ??= [`the \`${method}\` callback \`${code[3]}\``, code, site];
    else job ??= [`the \`${method}\` callback`, code ?? site, site];
    return typeof handler === "function" ? handler(value) : pass(value);
  };
}

/** @type {(object: any, name: string, wrap: (original: Function, self: any, values: any[]) => unknown) => void} */
function intercept(object, name, wrap) {
  const original = object[name];
  const named = {
    [name](/** @type {any[]} */ ...values) {
      return wrap(original, this, values);
    },
  };
  object[name] = named[name];
}

/** @type {(label: string) => (original: Function, self: any, values: any[]) => unknown} */
const calling = (label) => (original, self, values) => {
  const outer = caller;
  caller = label;
  try {
    return original.apply(self, values);
  } finally {
    caller = outer;
  }
};

exports.start = () => {
  tasks.added = new Map();
  intercept(Promise.prototype, "then", (then, promise, [onValue, onError]) => {
    const site = stack.callerSite();
    const followed = site ? undefined : restorers.get(promise);
    if (!site) job ??= ["a promise starting to follow another", followed, followed];
    const method = caller || "then";
    const rethrow = (/** @type {unknown} */ error) => {
      throw error;
    };
    const keep = (/** @type {unknown} */ value) => value;
    // Outside the program, `then` is called only to follow a promise, or by `finally` after its callback.
    const restoring = !site && job[0].startsWith("the `finally`") ? job[2] : undefined;
    /** @type {Job} */
    const hidden = restoring
      ? ["`finally` bringing back the earlier result", restoring, restoring]
      : ["a promise taking the result of the one it follows", followed, followed];
    const derived = then.call(
      promise,
      announcing(onValue, method, site, keep, hidden),
      announcing(onError, method, site, rethrow, hidden),
    );
    if (restoring) restorers.set(derived, restoring);
    return derived;
  });
  for (const name of ["catch", "finally"]) intercept(Promise.prototype, name, calling(name));
  for (const name of ["all", "allSettled", "any", "race"])
    intercept(Promise, name, calling(`Promise.${name}`));
  intercept(globalThis, "queueMicrotask", (queue, _, [callback]) => {
    const site = stack.callerSite();
    if (typeof callback !== "function" || !site) return queue(callback);
    const run = announcing(
      () => callback(),
      "queueMicrotask",
      site,
      () => {},
    );
    return queue(run);
  });
  // The code after an `await` shows itself only by what it does.
  for (const name of ["print", "printError", "queueTick", "setTimer", "setImmediate"]) {
    intercept(host, name, (native, _, values) => {
      const site = job ? undefined : stack.callerSite();
      if (site) job = [`${site[3] ? `\`${site[3]}\`` : "code"} after \`await\``, site, undefined];
      return native(...values);
    });
  }
};

/** Ends a step. */
exports.takeJob = () => {
  const ended = job ?? ["silent code, likely after `await`", undefined, undefined];
  job = undefined;
  tasks.added.clear();
  return ended;
};

/** @param {string} what */
exports.nameJob = (what) => (job = [what, [host.mainName, 1, 1, ""], undefined]);

/** @param {Promise<unknown>} promise */
exports.notePromise = (promise) => {
  const site = stack.callerSite();
  if (site) promises.set(promise, site);
};

exports.unsettled = () =>
  [...promises]
    .filter(([promise]) => host.inspectPromise(promise)[0] === "pending")
    .map(([, site]) => ["whatever awaits the promise made", site, undefined]);
