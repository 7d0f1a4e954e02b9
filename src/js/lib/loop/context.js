// Which stores of `AsyncLocalStorage` the running code sees. Once this is loaded, each callback and job keeps them.
//
// From Node 24 they are in a frame, which a callback shares with its caller and which `enterWith` replaces. Before,
// they are on a resource: each callback and promise gets a copy, `enterWith` changes that, and promises get one only
// while some storage is enabled.
"use strict";

const host = require("../host");
const awaits = require("./awaits");
const tasks = require("./tasks");

/** A frame or a resource. Its map is replaced, never changed. @typedef {{ stores: Map<object, unknown> }} Context */

host.addContexts(host);
host.wrapAllCallbacks();

const hasFrames = host.profile.hasAsyncContextFrames;
if (hasFrames && host.hasMainRun)
  host.differs("loads `async_hooks` late", "evloop has not followed the promises that were waiting by then");
const NO_STORES = new Map();
/** Where a job with no context of its own runs. */
const OUTSIDE = { stores: NO_STORES };
/** Before Node 24, such a job has another resource if it runs between two timers or two immediates. */
const BETWEEN = { stores: NO_STORES };
/** The two differ only once a store has been set in either, and asking the loop is not free. */
let hasSetOutside = false;
const outside = () => (hasSetOutside && host.isBetweenCallbacks() ? BETWEEN : OUTSIDE);
/** After a job has thrown, V8 leaves its frame to the next job, if that has none. @type {Context | undefined} */
let ofThrower;
/** @type {Context | undefined} */
let inherited;

/** @type {Context} */
let current = host.startedInJob ? OUTSIDE : { stores: NO_STORES };
/** The context in which the next job was queued. */
let ofNextJob = current;

/** @type {Set<object>} */
const enabled = new Set();
let watchesPromises = false;
/** @type {WeakMap<object, Context>} */
const resources = new WeakMap();
/** The promise whose thenable job has just begun, while promises are not watched. @type {object | undefined} */
let resolving;

/** @param {Context} context */
function enter(context) {
  resolving = undefined;
  if (context === current) return;
  current = context;
  markJobs();
}

function markJobs() {
  const context = hasFrames ? current : { stores: current.stores };
  host.afterWaitingJobs(() => (ofNextJob = context));
}

/** What a callback that is queued now will see. @returns {Context} */
function capture() {
  if (hasFrames) return current;
  for (const storage of current.stores.keys()) {
    if (!enabled.has(storage))
      return { stores: new Map([...current.stores].filter(([one]) => enabled.has(one))) };
  }
  return { stores: current.stores };
}

/** @type {(context: Context, callback: Function, self: unknown, values: unknown[]) => any} */
function runIn(context, callback, self, values) {
  const outer = current;
  enter(context);
  try {
    return Reflect.apply(callback, self, values);
  } finally {
    enter(outer);
  }
}

/**
 * For what the loop calls. The context outlasts it, for whatever is done with its result or its error.
 * @type {(callback: any, contextOf: () => Context) => any}
 */
function entering(callback, contextOf) {
  const bound = function (/** @type {unknown[]} */ ...values) {
    enter(contextOf());
    return Reflect.apply(callback, this, values);
  };
  tasks.standsFor.set(bound, callback);
  return bound;
}

/** @type {(callback: any, promise?: object) => any} */
function bindToCurrent(callback, promise) {
  const context = promise && !hasFrames ? resources.get(promise) : capture();
  return entering(callback, () => context ?? outside());
}

/** @type {(context: Context) => Context} */
function ofPromiseJob(context) {
  if (hasFrames) return context.stores === NO_STORES ? (inherited ?? context) : context;
  return watchesPromises ? context : outside();
}

/** For its job. A promise that is older than the first storage gets one when it is wanted. @param {object} promise */
function resourceOf(promise) {
  if (!watchesPromises) return outside();
  if (!resources.has(promise)) resources.set(promise, { stores: NO_STORES });
  return resources.get(promise);
}

const captureForPromise = () => (hasFrames || watchesPromises ? capture() : undefined);

/** @type {(callback: any, onlyToFrame?: boolean) => any} */
function bindToResource(callback, onlyToFrame) {
  if (onlyToFrame && current.stores === NO_STORES) return callback;
  const context = capture();
  const bound = function (/** @type {unknown[]} */ ...values) {
    return runIn(context, callback, this, values);
  };
  tasks.standsFor.set(bound, callback);
  return bound;
}

/** Stands for a store that Node may not have here. */
class Doubtful {
  /** @param {unknown} store */
  constructor(store) {
    this.store = store;
  }
}

/** @param {boolean} mayKeepStores */
function doubtContext(mayKeepStores) {
  const doubt = (/** @type {object} */ storage) => {
    const store = mayKeepStores ? current.stores.get(storage) : undefined;
    return store instanceof Doubtful ? store : new Doubtful(store);
  };
  enter({ stores: new Map([...enabled].map((storage) => [storage, doubt(storage)])) });
}

/** A store as the program may see it. @type {(store: unknown, fallback: unknown) => unknown} */
function reveal(store, fallback) {
  if (!(store instanceof Doubtful)) return store;
  host.differs("reads a store after an event of a socket", "Node may have another store there");
  return store.store ?? fallback;
}

Object.assign(tasks, { bindToContext: bindToCurrent, bindToResource, doubtContext });
if (!hasFrames) tasks.enterOutside = () => enter(outside());
awaits.watch(() => {
  const context = captureForPromise();
  // An `await` has a promise of its own only if one was wanted when it began.
  return () => enter(context ? ofPromiseJob(context) : outside());
}, true);

if (!hasFrames) {
  require("./promise-hooks").add({
    init: (promise) => watchesPromises && !awaits.isMarking && resources.set(promise, capture()),
    thenable(promise) {
      enter(resourceOf(promise));
      if (!watchesPromises) resolving = promise;
    },
  });
}

/** If a thenable job calls `then` on a plain promise itself, V8 derives no other than the job's. @param {object} self */
function takeResolving(self) {
  const promise = resolving;
  resolving = undefined;
  const isPlain = promise && self && Object.getPrototypeOf(self) === Promise.prototype;
  return isPlain && require("../errors/stack").callerSite() === undefined ? promise : undefined;
}

const passValue = (/** @type {unknown} */ value) => value;
const passError = (/** @type {unknown} */ error) => {
  throw error;
};
const { then } = Promise.prototype;
Promise.prototype.then = {
  /** @type {(onValue: unknown, onError: unknown) => any} */
  then(onValue, onError) {
    const frame = current;
    const resolved = takeResolving(this);
    const contextOf = () => (hasFrames ? ofPromiseJob(frame) : resourceOf(resolved ?? derived));
    const derived = then.call(
      this,
      entering(typeof onValue === "function" ? onValue : passValue, contextOf),
      entering(typeof onError === "function" ? onError : passError, contextOf),
    );
    return derived;
  },
}.then;
tasks.standsFor.set(passValue, undefined).set(passError, undefined);

/** @param {Function} callback */
function leavingFrame(callback) {
  const job = () => {
    let hasThrown = true;
    try {
      callback();
      hasThrown = false;
    } finally {
      if (hasThrown) {
        ofThrower = current;
        host.afterWaitingJobs(() => (ofThrower = undefined));
      }
    }
  };
  tasks.standsFor.set(job, callback);
  return job;
}

const { queueMicrotask } = globalThis;
if (queueMicrotask) {
  globalThis.queueMicrotask = (callback) => {
    if (typeof callback !== "function") return queueMicrotask(callback);
    // Only the callback has a resource, and not the job around it.
    queueMicrotask(
      hasFrames ? leavingFrame(bindToResource(callback, true)) : entering(bindToResource(callback), outside),
    );
  };
}

module.exports = {
  capture,
  reveal,
  runIn,
  /** Jobs of the engine's own, such as the one that calls a thenable's `then`, go on where they were queued. */
  beforeJob() {
    inherited = ofThrower;
    ofThrower = undefined;
    enter(ofPromiseJob(hasFrames ? ofNextJob : { stores: ofNextJob.stores }));
  },
  leave: () => enter(OUTSIDE),

  /** @type {(storage: object, fallback: unknown) => unknown} */
  get: (storage, fallback) =>
    current.stores.has(storage) && (hasFrames || enabled.has(storage))
      ? current.stores.get(storage)
      : fallback,

  /** @type {(storage: object, store: unknown) => void} */
  set(storage, store) {
    if (hasFrames) return enter({ stores: new Map(current.stores).set(storage, store) });
    if (current === OUTSIDE && !hasSetOutside) {
      hasSetOutside = true;
      current = outside();
    }
    current.stores = new Map(current.stores).set(storage, store);
    markJobs();
  },

  /** @param {object} storage */
  enable(storage) {
    enabled.add(storage);
    watchesPromises = true;
  },

  /** Tells whether it was enabled. @param {object} storage */
  disable(storage) {
    if (hasFrames && current.stores !== NO_STORES)
      current.stores = new Map([...current.stores].filter(([one]) => one !== storage));
    const wasEnabled = enabled.delete(storage);
    if (!hasFrames && wasEnabled && enabled.size === 0)
      host.engine.queueMicrotask(() => (watchesPromises = enabled.size > 0));
    return wasEnabled;
  },
};
