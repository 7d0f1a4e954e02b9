// The program's listeners, and whatever else waits for an event.
"use strict";

const stack = require("../errors/stack");
const names = require("./names");
const streams = require("./streams");

/** @typedef {import("../errors/stack").Site} Site */
/** @typedef {import("./streams").Obstacle} Obstacle */
/** @typedef {string | symbol} Event */
/** @typedef {{ what: string, code?: Site, call?: Site }} Waiter */

const MOST_KEPT = 20000;

/** Where the program has added each of its listeners. @type {WeakMap<object, Map<Event, WeakMap<Function, Site | undefined>>>} */
const added = new WeakMap();
/** Streams, and the emitters that have had a `once`. @type {Set<any>} */
const watched = new Set();
/** Calls of `once`, `finished` and `pipeline`. @type {Set<{ waiter: Waiter, sources: any[], event?: Event }>} */
const calls = new Set();

/** @type {(listener: any) => Function} */
const unwrapped = (listener) => listener.listener ?? listener;

/** @param {object} stream */
exports.noteStream = (stream) => {
  streams.note(stream, stack.callerSite());
  if (watched.size < MOST_KEPT) watched.add(stream);
};

/** @type {(emitter: object, event: Event, listener: Function) => void} */
exports.noteListener = (emitter, event, listener) => {
  const callback = unwrapped(listener);
  if (!names.isOfProgram(callback)) return;
  if (!added.has(emitter)) added.set(emitter, new Map());
  const events = added.get(emitter);
  if (!events.has(event)) events.set(event, new WeakMap());
  events.get(event).set(callback, names.siteOf(callback) ?? stack.callerSite());
  if (callback !== listener && watched.size < MOST_KEPT) watched.add(emitter);
};

/** Of a listener of the program's. @type {(emitter: object, event: Event, listener: Function) => Waiter | undefined} */
function nameListener(emitter, event, listener) {
  const [sites, callback] = [added.get(emitter)?.get(event), unwrapped(listener)];
  if (!sites?.has(callback)) return undefined;
  return { what: names.withName(`the \`${String(event)}\` listener`, callback), code: sites.get(callback) };
}

exports.nameListener = nameListener;

/**
 * Gives what to call once the wait is over. With no `event`, it is for the end of all the `sources`.
 * @type {(name: string, wait: { sources: any[], event?: Event, callback?: Function }) => () => void}
 */
exports.noteCall = (name, { sources, event, callback }) => {
  if ((callback && !names.isOfProgram(callback)) || calls.size >= MOST_KEPT) return () => {};
  const what = callback ? names.withName(`the \`${name}\` callback`, callback) : `the end of \`${name}\``;
  const call = { waiter: { what, code: names.siteOf(callback), call: stack.callerSite() }, sources, event };
  calls.add(call);
  return () => void calls.delete(call);
};

/** @type {(source: any, event: Event) => Obstacle | undefined} */
const obstacleTo = (source, event) =>
  streams.isKnown(source) && Object.hasOwn(streams.obstacleTo, event)
    ? streams.obstacleTo[event](source)
    : undefined;

/** @type {(event: Event) => Obstacle} */
const absence = (event) => ({
  what: `no \`${String(event)}\` event`,
  site: undefined,
  fate: "came after it began to wait",
});

/** @type {(sources: any[]) => Obstacle} */
function obstacleAmong(sources) {
  const all = sources.map((source) => obstacleTo(source, "close")).filter(Boolean);
  // A later stream that is stuck holds up the earlier ones.
  return (
    all.findLast(({ isFault }) => isFault) ??
    all[0] ?? { what: "the stream", site: undefined, fate: "never ended" }
  );
}

/** @type {(emitter: any) => [Waiter, Obstacle][]} */
function waitsOn(emitter) {
  return [...(added.get(emitter)?.keys() ?? [])].flatMap((event) =>
    [emitter._events?.[event] ?? []].flat().flatMap((listener) => {
      // It is no pity if an error never comes.
      const isOnce = unwrapped(listener) !== listener && event !== "error";
      const obstacle = obstacleTo(emitter, event) ?? (isOnce ? absence(event) : undefined);
      const waiter = obstacle && nameListener(emitter, event, listener);
      return waiter ? [/** @type {[Waiter, Obstacle]} */ ([waiter, obstacle])] : [];
    }),
  );
}

exports.stuck = () => {
  const waits = [...watched].flatMap(waitsOn);
  for (const { waiter, sources, event } of calls) {
    waits.push([
      waiter,
      event === undefined ? obstacleAmong(sources) : (obstacleTo(sources[0], event) ?? absence(event)),
    ]);
  }
  const keyOf = (/** @type {Obstacle} */ { what, site }) => `${what} ${site}`;
  const named = new Set(waits.map(([, obstacle]) => keyOf(obstacle)));
  for (const stream of watched) {
    const event = ["finish", "end", "close"].find((each) => obstacleTo(stream, each)?.isFault);
    const obstacle = event && obstacleTo(stream, event);
    if (obstacle && !named.has(keyOf(obstacle)))
      waits.push([{ what: `a stream's \`${event}\` event` }, obstacle]);
  }
  return waits.map(([waiter, { what, site, fate }]) => [
    [waiter.what, waiter.code, waiter.call],
    [what, site, undefined],
    fate,
  ]);
};
