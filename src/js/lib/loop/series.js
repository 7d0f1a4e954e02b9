// Gives a call that is several requests to the pool its three forms.
"use strict";

const host = require("../host");
const tasks = require("./tasks");
const errors = require("../errors/errors");

const { Promise } = host.engine;

/**
 * Yields a request and gets its reply, or yields several series and waits for them all.
 * @typedef {Generator<object | Series[], any, any>} Series
 */
/** @typedef {(...values: any[]) => Series} Planner */

/** @type {(series: Series, task: { queue: string, callback?: Function }, done: (error: unknown, result?: unknown) => void) => void} */
function drive(series, task, done) {
  /** @type {(error?: unknown, reply?: unknown) => void} */
  const run = (error, reply) => {
    let step;
    try {
      step = error ? series.throw(error) : series.next(reply);
    } catch (thrown) {
      return done(thrown);
    }
    if (step.done) return done(null, step.value);
    if (!Array.isArray(step.value)) {
      const own = { ...task, run: resume };
      const id = tasks.add(own);
      // The later requests have no call of the program's on the stack.
      task = own;
      return host.request(id, step.value);
    }
    let left = step.value.length;
    if (left === 0) return run();
    const afterOne = (/** @type {unknown} */ failure) => {
      if (left > 0 && (left = failure ? 0 : left - 1) === 0) run(failure);
    };
    for (const each of step.value) drive(each, task, afterOne);
  };
  /** Only the last request ends the call, and `ending` says so. @type {typeof run} */
  const resume = (error, reply) => {
    host.tracer?.retitle(`one request of \`${task.queue}\``);
    run(error, reply);
  };
  run();
}

/** @type {(done: (error: unknown, result?: unknown) => void) => typeof done} */
const ending = (done) => (error, result) => {
  host.tracer?.retitle(undefined);
  done(error, result);
};

/** @type {(series: Series) => unknown} */
function perform(series) {
  let step = series.next();
  while (!step.done) {
    let reply;
    try {
      reply = Array.isArray(step.value) ? step.value.forEach(perform) : host.request(undefined, step.value);
    } catch (error) {
      step = series.throw(error);
      continue;
    }
    step = series.next(reply);
  }
  return step.value;
}

/** @type {(queue: string, plan: Planner, values: any[]) => void} */
exports.withCallback = (queue, plan, values) => {
  const callback = values.pop();
  errors.needFunction(callback, "cb");
  drive(
    plan(...values),
    { queue, callback },
    ending((error, result) => (result === undefined ? callback(error) : callback(error, result))),
  );
};

/** @type {(queue: string, plan: Planner, values: any[]) => Promise<unknown>} */
exports.withPromise = (queue, plan, values) => {
  /** It is not there yet if the call fails at once. @type {Promise<unknown> | undefined} */
  let promise = undefined;
  return (promise = new Promise((resolve, reject) => {
    const settle = ending((error, result) =>
      error ? reject(require("../trace/makers").blame(error, promise)) : resolve(result),
    );
    drive(plan(...values), { queue }, settle);
  }));
};

/** @type {(plan: Planner, values: any[]) => unknown} */
exports.synchronous = (plan, values) => perform(plan(...values));
