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
    if (!Array.isArray(step.value)) return host.request(tasks.add({ ...task, run }), step.value);
    let left = step.value.length;
    if (left === 0) return run();
    const afterOne = (/** @type {unknown} */ failure) => {
      if (left > 0 && (left = failure ? 0 : left - 1) === 0) run(failure);
    };
    for (const each of step.value) drive(each, task, afterOne);
  };
  run();
}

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
  drive(plan(...values), { queue, callback }, (error, result) =>
    result === undefined ? callback(error) : callback(error, result),
  );
};

/** @type {(queue: string, plan: Planner, values: any[]) => Promise<unknown>} */
exports.withPromise = (queue, plan, values) =>
  new Promise((resolve, reject) =>
    drive(plan(...values), { queue }, (error, result) => (error ? reject(error) : resolve(result))),
  );

/** @type {(plan: Planner, values: any[]) => unknown} */
exports.synchronous = (plan, values) => perform(plan(...values));
