// Some callbacks of Node's own show what they are only as they run: by the events that they emit, or do not.
"use strict";

const streams = require("./streams");

/** @typedef {import("../errors/stack").Site} Site */

/** Of the running step. @type {{ what?: string, code?: Site, madeAt?: Site, event?: string, hasEmitted?: boolean }} */
let running = {};

exports.beginStep = () => void (running = {});

/** @param {string | undefined} what */
exports.retitle = (what) => void (running.what = what);

/**
 * A callback that runs no code of the program's but through listeners.
 * @param {unknown} [subject] What it concerns, which may be a stream.
 * @param {string} [event] The one that it is there to emit.
 */
exports.noteOwnCallback = (subject, event) =>
  void Object.assign(running, { event, madeAt: streams.siteOf(subject) });

/** @param {string | symbol} event */
exports.noteEvent = (event) => void (running.hasEmitted ||= event === running.event);

exports.hasCode = () => running.code !== undefined;

/** @param {Site | undefined} site Of the first function of the program's that the step calls. */
exports.noteCode = (site) => void (running.code = site);

exports.take = () => {
  const { event, hasEmitted, code = running.madeAt } = running;
  const what = event && !hasEmitted ? `a stream finding no \`${event}\` to emit` : running.what;
  return what || code || event ? [what, code, event === "close" && hasEmitted === true] : undefined;
};
