// Names each of Node's asynchronous resources by its test and its call site, and notes when it is made and run.
"use strict";

const { executionAsyncResource } = require("async_hooks");
const { basename } = require("path");
const { framesNow, isRunnersFile, isUsersFile, pathOf } = require("./frames.js");
const { harmless, hookCallbacks } = require("./hidden.js");
const { NOWHERE, Note, hash, send, settings, tell } = require("./notes.js");
const { currentScope, resume, watchBoundaries } = require("./scopes.js");
const { placeOf } = require("./source-maps.js");

/**
 * @typedef {ReturnType<typeof framesNow>} Frames
 * @typedef {{ what?: string, places: import("./source-maps.js").Place[], isLeftOver?: boolean }} Call
 * @typedef {object} Known
 * @property {import("./notes.js").Origin} origin
 * @property {import("./scopes.js").Scope} scope
 * @property {number} note
 * @property {Call} [call]
 */

/** Later resources of one test are not delayed. That bounds the log, and what the stacks cost. */
const MOST_NOTES = 40_000;
/** Enough to get from Node's own code to its caller, and from there through a library to the user's line. */
const FRAMES_OF_A_SITE = 17;
const FRAMES_OF_A_LINE = 50;
/** Enough to get out of a helper such as `sleep`. */
const MOST_PLACES = 5;
/** Clearing a timer tells no hook, so the newest are looked at before each callback. */
const MOST_TIMERS_WATCHED = 32;
/** A program will not end if it has run nothing but timers this often, and for this many nanoseconds. */
const ENDLESS_TIMERS = 5000;
const ENDLESS_TIME = 600e9;
const LIFTED_TIMEOUT_FACTOR = 5;

/** @type {Record<string, number>} */
const NOTE_OF_TYPE = {
  Timeout: Note.TIMER,
  Immediate: Note.IMMEDIATE,
  TCPWRAP: Note.STREAM,
  PIPEWRAP: Note.STREAM,
  PROCESSWRAP: Note.PROCESS,
  SIGNALWRAP: Note.PROCESS,
  FSEVENTWRAP: Note.FILE_WATCH,
  MESSAGEPORT: Note.PORT,
  WORKER: Note.PORT,
};
const RANDOM_BYTES = "RANDOMBYTESREQUEST";
const MICROTASKS = new Set(["TickObject", "Microtask"]);
/** The loop knows nothing of the program's own `AsyncResource`s, or of the inspector, which this script calls too. */
const NATIVE = /^(Timeout|Immediate|(?!INSPECTOR)[A-Z][A-Z\d_]+)$/;

const now = process.hrtime.bigint;
/** The trace of a whole run ends it at a limit of its own. */
const hasALimit = settings.tracing?.scopes === null;

/** @type {WeakMap<object, Known>} */
const resources = new WeakMap();
/** @type {WeakMap<object, { scope: import("./scopes.js").Scope, call: Call }>} */
const microtasks = new WeakMap();
const described = new Set();
/** @type {any[]} */
let timers = [];
/** The resource whose callback has started last. Promise jobs after it are taken for its own. @type {Known | undefined} */
let running;
/** @type {Call | undefined} */
let runningCall;
let depth = 0;
const timersInARow = { count: 0, since: 0n };

/** The function of Node's that was called, such as `fs.readFile`. @type {(frames: Frames, caller: number) => string | undefined} */
function entryOf(frames, caller) {
  const entered = frames.slice(0, Math.max(caller, 0)).findLast(({ frame, file }) => {
    return !frame.isAsync() && frame.getFunctionName() && !/util|events|primordials|async_hooks/.test(file);
  });
  const module = entered?.file.replace(/^node:(internal\/)?_?/, "").replace(/[/_](?!promises|process).*/, "");
  return entered && `${module}.${entered.frame.getFunctionName().split(".").at(-1)}`;
}

/** For a resource that Node makes by itself: as the next step of a call, or as a stream's. @param {Frames} frames */
function continuedCall(frames) {
  const [own, earlier] = [
    entryOf(frames, frames.findIndex(({ file }) => !/async_hooks/.test(file)) + 1),
    runningCall?.what,
  ];
  const moduleOf = (/** @type {string} */ what) => what.split(/[./]/)[0];
  return earlier && (!own || moduleOf(own) === moduleOf(earlier) || moduleOf(own) === "process")
    ? earlier
    : own;
}

/** Keeps the innermost places, and the first of each other file. @type {(own: Call["places"], earlier: Call["places"]) => Call["places"]} */
function withEarlier(own, earlier) {
  if (own.length === 0) return earlier;
  const all = [...own, ...earlier];
  return all
    .filter(
      ({ file }, index) =>
        index < Math.min(own.length, MOST_PLACES) || all.findIndex((it) => it.file === file) === index,
    )
    .slice(0, 3 * MOST_PLACES);
}

/** The next step of a call has only the frames of those who await it, which have moved on. @param {Frames} frames */
const isNextStep = (frames) => frames.every(({ frame, file }) => file.startsWith("node:") || frame.isAsync());

/** Whether it is a step of a request that an earlier test has not waited for. @param {Frames} frames */
const isLeftOver = (frames) =>
  running?.note === Note.REQUEST &&
  (running.call?.isLeftOver || (running.scope.isTest && !running.scope.isOpen)) &&
  isNextStep(frames);

/** @type {(frames: Frames) => Call} */
function callOf(frames) {
  const own =
    runningCall?.places.length && isNextStep(frames) ? [] : frames.filter(({ file }) => isUsersFile(file));
  const places = own.map(({ frame, file }) => {
    const line = frame.getLineNumber();
    return settings.explains ? placeOf(file, line, frame.getColumnNumber()) : { file: pathOf(file), line };
  });
  const caller = frames.findIndex(({ file }) => !file.startsWith("node:"));
  return {
    what: entryOf(frames, caller) ?? continuedCall(frames),
    isLeftOver: isLeftOver(frames),
    // The calls that have set up the running callback have led here too.
    places:
      settings.explains || places.length === 0 ? withEarlier(places, runningCall?.places ?? []) : places,
  };
}

/**
 * It holds no line, so that an edit elsewhere in the file leaves a token valid. It is 0 for the runner's own.
 * @type {(type: string, frames: Frames) => number}
 */
function siteOf(type, frames) {
  const caller = frames.findIndex(({ frame, file }) => !file.startsWith("node:") && !frame.isAsync());
  if (!frames.some(({ file }) => isUsersFile(file))) {
    const direct = frames
      .filter(({ frame }) => !frame.isAsync())
      .slice(0, caller < 0 ? undefined : caller + 1);
    const isLoading = caller < 0 && frames.some(({ file }) => file.startsWith("node:internal/modules/"));
    const isOfTheRunner = isLoading || direct.some(({ file }) => isRunnersFile(file));
    const followsTheRunner = depth > 0 && running?.origin.site === 0 && running.note > Note.IMMEDIATE;
    if (isOfTheRunner || followsTheRunner || !(currentScope().isOwn || running?.origin.site)) return 0;
  }
  // The test may make the same call, whose steps must have the same names when it runs alone.
  if (isLeftOver(frames) && !running.call?.isLeftOver) return hash(`after ${running.origin.site}`);
  if (caller < 0) return running?.origin.site || hash(type);
  // A package such as `delay` sets every timer from one place.
  const user = type === "Timeout" && frames.find(({ frame, file }) => isUsersFile(file) && !frame.isAsync());
  const { frame, file } = user || frames[caller];
  return hash(
    `${type} ${entryOf(frames, caller)} ${basename(file).split("?")[0]} ${frame.getFunctionName()}`,
  );
}

/** @type {(type: string, resource: any) => void} */
function noteResource(type, resource) {
  const [scope, note] = [currentScope(), NOTE_OF_TYPE[type] ?? Note.REQUEST];
  const length = note === Note.TIMER ? Math.trunc(resource._idleTimeout) : 0;
  const frames = scope.notes++ < MOST_NOTES ? framesNow(FRAMES_OF_A_SITE) : [];
  const maker = frames.find(({ file }) => isRunnersFile(file) || !file.startsWith("node:"));
  const isByTheRunner = maker !== undefined && isRunnersFile(maker.file);
  if (isByTheRunner && length === settings.liftedTimeout) resource._idleTimeout *= LIFTED_TIMEOUT_FACTOR;
  const site = frames.length === 0 || (isByTheRunner && length === scope.timeout) ? 0 : siteOf(type, frames);
  if (site === 0) {
    resources.set(resource, { origin: NOWHERE, scope, note });
    if (note > Note.IMMEDIATE) send(note, NOWHERE);
    return;
  }
  const origin = { scope: scope.id, site, number: scope.made.get(site) ?? 0 };
  scope.made.set(site, origin.number + 1);
  const call = callOf(settings.explains ? framesNow(FRAMES_OF_A_LINE) : frames);
  const lines = call.places.map(({ file, line }) => `${file}:${line}`);
  const id = hash(`${type} ${call.what} ${call.isLeftOver} ${lines}`);
  if (!described.has(id)) tell(scope.id, { call: { id, type, ...call } });
  described.add(id);
  resources.set(resource, { origin, scope, note, call });
  if (note === Note.TIMER) timers = [...timers.slice(1 - MOST_TIMERS_WATCHED), resource];
  send(note, origin, length, `${id}`);
}

/** @type {(known: Known) => void} */
function noteCallback(known) {
  [running, runningCall] = [known, known.call];
  if (known.note !== Note.TIMER) timersInARow.count = 0;
  else if (timersInARow.count++ === 0) timersInARow.since = now();
  else if (timersInARow.count >= ENDLESS_TIMERS && now() - timersInARow.since > ENDLESS_TIME && !hasALimit) {
    send(Note.ENDLESS, known.origin);
  }
  if (timers.some((timer) => timer._destroyed)) {
    for (const timer of timers) if (timer._destroyed) send(Note.CLEARED, resources.get(timer).origin);
    timers = timers.filter((timer) => !timer._destroyed);
  }
  send(Note.RUN, currentScope().notes++ < MOST_NOTES ? known.origin : NOWHERE);
}

/** A synchronous call makes such a job too, and some programs make thousands. Only the others get a callback. @param {object} job */
function awaitRandomCallbacks(job) {
  const prototype = Object.getPrototypeOf(job);
  if (Object.hasOwn(prototype, "ondone")) return;
  Object.defineProperty(prototype, "ondone", {
    set(value) {
      Object.defineProperty(this, "ondone", { value });
      harmless(noteResource)(RANDOM_BYTES, this);
    },
  });
}

/** @param {(test: any) => void} onNodeTest */
function watchResources(onNodeTest) {
  watchBoundaries(() => {
    [running, runningCall, timersInARow.count] = [undefined, undefined, 0];
  });
  hookCallbacks({
    init: harmless((_, type, __, resource) => {
      if (type === "Test") onNodeTest(resource);
      else if (type === "PROMISE" || settings.notesFile) return;
      else if (type === RANDOM_BYTES) awaitRandomCallbacks(resource);
      else if (NATIVE.test(type)) noteResource(type, resource);
      else if (MICROTASKS.has(type)) {
        const scope = currentScope();
        const call =
          settings.explains && scope.notes < MOST_NOTES ? callOf(framesNow(FRAMES_OF_A_LINE)) : runningCall;
        microtasks.set(resource, { scope, call });
      }
    }),
    before: harmless(() => {
      const resource = executionAsyncResource();
      const [known, microtask] = [resources.get(resource), microtasks.get(resource)];
      depth++;
      resume((known ?? microtask)?.scope);
      if (known) noteCallback(known);
      else if (microtask) runningCall = microtask.call;
    }),
    after() {
      depth = Math.max(0, depth - 1);
    },
  });
}

/** The test that has set up the running callback, and may have ended since. */
const testOfCallback = () => (running?.scope.isTest ? running.scope.id : null);

module.exports = {
  ENDLESS_TIME,
  ENDLESS_TIMERS,
  FRAMES_OF_A_LINE,
  NATIVE,
  callOf,
  testOfCallback,
  watchResources,
};
