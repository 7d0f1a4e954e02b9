// What Rust needs to know in order to speak of an error, a callback or a value.
"use strict";

const host = require("./host");
const stack = require("./stack");
const tasks = require("./tasks");

/** @type {WeakMap<object, string>} */
const faultyFiles = new WeakMap();

/** @type {(error: object, file: string) => unknown} */
exports.blameFile = (error, file) => faultyFiles.set(error, file);

/** @param {unknown} thrown */
function summarise(thrown) {
  try {
    return thrown instanceof Error
      ? Error.prototype.toString.call(thrown)
      : require("./inspect").inspect(thrown);
  } catch {
    return "value that cannot be printed";
  }
}

/** @type {(error: any, wasThrown: boolean) => object} */
exports.describe = (error, wasThrown) => {
  const rejection = wasThrown ? require("./rejections").behind(error) : undefined;
  const subject = rejection ? rejection.reason : error;
  const summary = wasThrown ? summarise(subject) : "";
  const stoppedAt = stack.takeStopSites();
  const calls = wasThrown || stoppedAt.length === 0 ? stack.sitesOf(subject) : stoppedAt;
  return {
    summary: summary.slice(0, 1000).toWellFormed(),
    isRejection: rejection !== undefined,
    calls: calls.length === 0 && rejection?.site ? [rejection.site] : calls,
    faultyFile: faultyFiles.get(subject),
    unresolvedImport:
      !wasThrown || summary.includes("Cannot find module") ? host.unresolvedImport : undefined,
    queue: tasks.latest?.queue ?? "",
    callback: stack.siteOfFunction(tasks.latest?.callback) ?? tasks.latest?.site,
  };
};

/** @param {number} id */
exports.originOf = (id) => {
  const { queue = "", callback, site } = tasks.table.get(id) ?? tasks.added?.get(id) ?? {};
  const call =
    { tick: "nextTick", timeout: "setTimeout", interval: "setInterval", immediate: "setImmediate" }[queue] ??
    queue;
  const code = stack.siteOfFunction(callback);
  const what = code?.[3] ? `the \`${call}\` callback \`${code[3]}\`` : `the \`${call}\` callback`;
  return [what, code, site];
};

/** @type {(value: any, awaits: boolean) => string | undefined} */
exports.echo = (value, awaits) => {
  const show = (/** @type {unknown} */ result) =>
    result === undefined ? undefined : require("./inspect").inspect(result);
  if (!awaits) return show(value);
  value.then(
    (/** @type {{ value: unknown }} */ result) =>
      result.value === undefined || host.print(`${show(result.value)}\n`),
  );
  return undefined;
};
