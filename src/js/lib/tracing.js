// Learns what it can of each promise job as it runs, without changing how many jobs there are.
"use strict";

const host = require("./host");
const stack = require("./stack");
const tasks = require("./tasks");

/** @typedef {import("./stack").Site} Site */

/**
 * What the running job is, where its code is, and the call that attached it.
 * @type {[string, Site | undefined, Site | undefined] | undefined}
 */
let job;
/** @type {Map<Promise<unknown>, Site>} */
const promises = new Map();
/** The method that is calling `then` on the program's behalf. */
let caller = "";

/** @type {(handler: any, method: string, site: Site | undefined, pass: Function) => Function} */
function announcing(handler, method, site, pass) {
  return (/** @type {unknown} */ value) => {
    const code = stack.siteOfFunction(handler);
    if (typeof handler !== "function") job ??= [`passing over the \`${method}\` callback`, site, site];
    else if (code?.[3]) job ??= [`\`${code[3]}\`, from \`${method}\``, code, site];
    else if (site) job ??= [`the \`${method}\` callback`, code ?? site, site];
    else job ??= ["a promise taking the result of the one it follows", undefined, undefined];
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
    if (!site) job ??= ["a promise starting to follow another", undefined, undefined];
    const method = caller || "then";
    const rethrow = (/** @type {unknown} */ error) => {
      throw error;
    };
    const keep = (/** @type {unknown} */ value) => value;
    return then.call(promise, announcing(onValue, method, site, keep), announcing(onError, method, site, rethrow));
  });
  for (const name of ["catch", "finally"]) intercept(Promise.prototype, name, calling(name));
  for (const name of ["all", "allSettled", "any", "race"]) intercept(Promise, name, calling(`Promise.${name}`));
  intercept(globalThis, "queueMicrotask", (queue, _, [callback]) => {
    const site = stack.callerSite();
    if (typeof callback !== "function" || !site) return queue(callback);
    const run = announcing(() => callback(), "queueMicrotask", site, () => {});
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
  const ended = job ?? ["a promise job, perhaps after an `await`", undefined, undefined];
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
