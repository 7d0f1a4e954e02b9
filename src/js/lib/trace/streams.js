// Why a stream has not come to its end.
"use strict";

const names = require("./names");

/** @typedef {import("../errors/stack").Site} Site */

/**
 * @typedef {object} Obstacle
 * @property {string} what
 * @property {Site | undefined} site
 * @property {string} fate
 * @property {boolean} [isFault] It is worth saying even if nothing waits for the stream.
 */

/** Where each was made. @type {WeakMap<object, Site | undefined>} */
const sites = new WeakMap();

/** @type {(stream: object, site: Site | undefined) => void} */
exports.note = (stream, site) => void sites.set(stream, site);

/** @param {any} stream */
exports.siteOf = (stream) => sites.get(stream);

/** @param {object} stream */
exports.isKnown = (stream) => sites.has(stream);

/** @type {(stream: object, fate: string) => Obstacle} */
const itself = (stream, fate) => ({
  what: sites.get(stream) ? "the stream made" : "a stream",
  site: sites.get(stream),
  fate,
});

/** The first of these methods that is the program's. @type {(stream: any, methods: string[], fate: string) => Obstacle} */
function blame(stream, methods, fate) {
  const method = methods.find((name) => names.siteOf(stream[`_${name}`]));
  if (!method) return itself(stream, "was still busy");
  return {
    what: `the stream's \`${method}\``,
    site: names.siteOf(stream[`_${method}`]),
    fate,
    isFault: true,
  };
}

/** @type {(stream: any, state: any) => Obstacle | undefined} */
function ofEitherSide(stream, state) {
  if (!state.constructed) return blame(stream, ["construct"], "never called back");
  if (state.errored) return itself(stream, "failed first");
  return state.destroyed ? itself(stream, "was destroyed first") : undefined;
}

/** @type {(stream: any) => Obstacle | undefined} */
function ofFinish(stream) {
  const state = stream._writableState;
  if (!state || state.finished) return undefined;
  const common = ofEitherSide(stream, state);
  if (common) return common;
  if (stream[require("../stream/base").HELD])
    return { ...itself(stream, "is full, since nothing reads its output"), isFault: true };
  if (state.writing) return blame(stream, ["transform", "write", "writev"], "never called back");
  if (state.finalCalled && !state.prefinished) return blame(stream, ["final", "flush"], "never called back");
  return state.ending ? undefined : itself(stream, "was never ended, since nothing called its `end`");
}

/** @type {(stream: any) => Obstacle | undefined} */
function ofEnd(stream) {
  const state = stream._readableState;
  if (!state || state.endEmitted) return undefined;
  const common = ofEitherSide(stream, state);
  if (common) return common;
  const [target] = state.awaitDrainWriters;
  if (target) return itself(target, "never emitted the `drain` that the pipe waits for");
  if (!state.flowing && (state.length > 0 || state.ended || !state.reading))
    return itself(stream, state.paused ? "was left paused" : "was never read to its end");
  if (state.ended) return undefined;
  return stream._transform
    ? ofFinish(stream)
    : blame(stream, ["read"], "never pushed more data, or `null` for the end");
}

/** @type {(stream: any) => Obstacle | undefined} */
function ofClose(stream) {
  const state = stream._writableState ?? stream._readableState;
  if (!state.destroyed || !state.constructed) return ofFinish(stream) ?? ofEnd(stream);
  return state.closed ? undefined : blame(stream, ["destroy"], "never called back");
}

/** For each event that ends a stream, what has kept it from coming. */
exports.obstacleTo = { finish: ofFinish, end: ofEnd, close: ofClose };
