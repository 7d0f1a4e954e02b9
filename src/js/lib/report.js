// What Rust needs to know in order to speak of an error, a callback or a value.
"use strict";

const host = require("./host");
const stack = require("./stack");
const tasks = require("./tasks");

/** @type {(error: any, wasThrown: boolean) => object} */
exports.describe = (error, wasThrown) => {
  const rejection = wasThrown ? require("./rejections").behind(error) : undefined;
  const subject = rejection ? rejection.reason : error;
  let summary = "";
  if (wasThrown) summary = subject instanceof Error ? String(subject) : require("./inspect").inspect(subject);
  const calls = stack.sitesOf(subject);
  return {
    summary: summary.slice(0, 1000).toWellFormed(),
    isRejection: rejection !== undefined,
    calls: calls.length === 0 && rejection?.site ? [rejection.site] : calls,
    queue: tasks.latest?.queue ?? "",
    callback: stack.siteOfFunction(tasks.latest?.callback) ?? tasks.latest?.site,
  };
};

/** @param {number} id */
exports.originOf = (id) => {
  const { queue = "", callback, site } = tasks.table.get(id) ?? {};
  const call =
    { tick: "nextTick", timeout: "setTimeout", interval: "setInterval", immediate: "setImmediate" }[queue] ??
    queue;
  const code = stack.siteOfFunction(callback);
  const what = code?.[3] ? `\`${code[3]}\`, from \`${call}\`` : `the \`${call}\` callback`;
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
