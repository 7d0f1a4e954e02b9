// What Rust needs to know in order to speak of an error, a callback or a value.
"use strict";

const host = require("../host");
const stack = require("../errors/stack");
const tasks = require("../loop/tasks");

/** @type {WeakMap<object, string>} */
const faultyFiles = new WeakMap();

/** @type {(error: object, file: string) => unknown} */
exports.blameFile = (error, file) => faultyFiles.set(error, file);

/** @param {unknown} thrown */
function summarise(thrown) {
  try {
    return thrown instanceof Error
      ? Error.prototype.toString.call(thrown)
      : require("../inspect/inspect").inspect(thrown);
  } catch {
    return "value that cannot be printed";
  }
}

/** @type {(error: any, wasThrown: boolean, queue?: string, callback?: Function) => object} */
exports.describe = (error, wasThrown, queue, callback) => {
  const latest = queue ? tasks.describe(queue, callback) : tasks.latest;
  const rejection = wasThrown ? require("../loop/rejections").behind(error) : undefined;
  const subject = rejection ? rejection.reason : error;
  const summary = wasThrown ? summarise(subject) : "";
  const stoppedAt = stack.takeStopSites();
  const calls = wasThrown || stoppedAt.length === 0 ? stack.sitesOf(subject) : stoppedAt;
  const source = require("./makers").sourceOf(subject) ?? rejection?.site;
  return {
    summary: summary.slice(0, 1000).toWellFormed(),
    isRejection: rejection !== undefined,
    maker: rejection && require("./makers").of(rejection.promise),
    calls: calls.length === 0 && source ? [source] : calls,
    faultyFile: faultyFiles.get(subject),
    unresolvedImport:
      !wasThrown || summary.includes("Cannot find module") ? host.unresolvedImport : undefined,
    queue: latest?.queue ?? "",
    callback: stack.siteOfFunction(latest?.callback) ?? latest?.site,
  };
};

/** Unlike `describe`, it calls none of the program's getters. @type {(error: any, queue?: string, callback?: Function) => unknown} */
exports.siteOfThrow = (error, queue, callback) => {
  const latest = queue ? tasks.describe(queue, callback) : tasks.latest;
  return stack.sitesOf(error)[0] ?? stack.siteOfFunction(latest?.callback) ?? latest?.site;
};

/** @typedef {[id: number, queue?: string, callback?: Function]} Key Rust gives the last two if it keeps the task. */

/** @type {(...key: Key) => Partial<import("../loop/tasks").Task>} */
const find = (id, queue, callback) =>
  queue ? tasks.describe(queue, callback) : (tasks.table.get(id) ?? tasks.added?.get(id) ?? {});

/** @param {Key} key */
exports.callerOf = (...key) => find(...key).caller;

/** @param {Key} key */
exports.originOf = (...key) => {
  const names = require("./names");
  const { queue = "", callback, words, site } = find(...key);
  const call =
    { tick: "nextTick", timeout: "setTimeout", interval: "setInterval", immediate: "setImmediate" }[queue] ??
    queue;
  const what = words ?? tasks.titles.get(callback) ?? names.withName(`the \`${call}\` callback`, callback);
  return [what, names.siteOf(callback), site];
};

/** @type {(value: any, awaits: boolean) => string | undefined} */
exports.echo = (value, awaits) => {
  const show = (/** @type {unknown} */ result) =>
    result === undefined ? undefined : require("../inspect/inspect").inspect(result);
  if (!awaits) return show(value);
  value.then(
    (/** @type {{ value: unknown }} */ result) =>
      result.value === undefined || host.print(`${show(result.value)}\n`),
  );
  return undefined;
};
