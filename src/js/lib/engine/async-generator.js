// The queue of requests of an async generator. Once a generator has completed, the engine answers only one of
// those that wait. So it is given one at a time, and the rest wait here.
"use strict";

const host = require("../host");

const { OwnPromise, then } = host.engine;
const ignore = () => {};

/**
 * @typedef {object} Request
 * @property {() => Promise<unknown>} send
 * @property {Function} resolve
 * @property {Function} reject
 */

/** The promise of the request that the engine was given last, or `true` during that call. @type {WeakMap<object, unknown>} */
const latest = new WeakMap();
/** `sent` is the request behind `latest`, if that had to wait. @type {Map<object, { sent?: Request, waiting: Request[] }>} */
const queues = new Map();

/** @type {(generator: object, call: () => Promise<unknown>) => Promise<unknown>} */
function send(generator, call) {
  latest.set(generator, true);
  const promise = call();
  latest.set(generator, promise);
  return promise;
}

/** @type {(generator: any, call: () => Promise<unknown>) => Promise<unknown>} */
function request(generator, call) {
  if (Object(generator) !== generator) return call();
  const earlier = latest.get(generator);
  if (earlier !== true && !host.isPending(earlier) && !queues.has(generator)) return send(generator, call);
  if (!queues.has(generator)) queues.set(generator, { waiting: [] });
  host.callAfterJobs(true);
  return new OwnPromise((/** @type {Function} */ resolve, /** @type {Function} */ reject) =>
    queues.get(generator).waiting.push({ send: call, resolve, reject }),
  );
}

/** A generator settles a request only at the end of a job or of a call, so it is not late to look then. */
function afterJob() {
  for (const [generator, queue] of queues) {
    while (!host.isPending(latest.get(generator))) {
      const [state, result] = host.inspectPromise(latest.get(generator));
      if (state === "rejected" && queue.sent) then.call(latest.get(generator), ignore, ignore);
      queue.sent?.[state === "rejected" ? "reject" : "resolve"](result);
      queue.sent = queue.waiting.shift();
      if (queue.sent === undefined) break;
      send(generator, queue.sent.send);
    }
    if (queue.sent === undefined && queue.waiting.length === 0) queues.delete(generator);
  }
  host.callAfterJobs(queues.size > 0);
}

/** @type {(generator: any, values: unknown[], original: Function) => Promise<unknown>} */
const next = (generator, [value], original) => request(generator, () => original.call(generator, value));

/** The generator awaits what `return` is given, and goes on with the stores of that moment. @param {unknown} value */
function awaited(value) {
  if (!host.watched || !host.hasDelegated) return host.instrumentation.wait(value, -1);
  const [awaits, site] = [require("../loop/awaits"), require("../errors/stack").callerSite()];
  const promise = awaits.promiseFor(value);
  const but = "Node takes that for a `next` if the generator is within `yield*`";
  awaits.beforeResuming(promise, ignore, () =>
    host.differs("gives a generator's `return` a rejected promise", but, site),
  );
  return host.instrumentation.wait(promise, -1);
}

/** @type {typeof next} */
const finish = (generator, [value], original) =>
  request(generator, () =>
    original.call(generator, generator?.[Symbol.toStringTag] === "AsyncGenerator" ? awaited(value) : value),
  );

module.exports = { next, return: finish, throw: next, afterJob };
