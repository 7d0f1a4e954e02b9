// Keeps track of what the loop waits for. A timer is one wait, and so are all requests and handles of one call.
"use strict";

const { threadId } = require("worker_threads");
const { settings, status } = require("../notes.js");
const { ENDLESS_TIME, ENDLESS_TIMERS } = require("../resources.js");
const { callbackStep, giveUp, linkTo, note, show } = require("./steps.js");

/**
 * @typedef {import("./steps.js").Task} Task
 * @typedef {import("./steps.js").Step} Step
 * @typedef {"over" | "idle" | "unreferenced" | "referenced"} State
 *
 * @typedef {object} Wait
 * @property {Map<any, Task>} resources
 * @property {number} [ms] When it was made, until that has been told.
 * @property {number} [id] While it is known to be in a queue.
 * @property {boolean} [isReferenced]
 * @property {boolean} [isRunning] Its callback has started since it entered its queue.
 * @property {boolean} [hasRun] A step of it has been shown.
 * @property {boolean} [isOfThePool] It has made nothing but requests to the pool.
 * @property {number} [start] A timer's.
 */

/** Clearing a timer or closing a handle tells no hook. With more waits than this, a step looks at only some. */
const MOST_LOOKED_AT = 500;

/** @type {Record<string, string>} */
const NOUNS = {
  TCPSERVERWRAP: "the server",
  PIPESERVERWRAP: "the server",
  TCPWRAP: "the socket",
  UDPWRAP: "the socket",
  PIPEWRAP: "the pipe",
  TTYWRAP: "the terminal",
  PROCESSWRAP: "the child",
  WORKER: "the worker",
  MESSAGEPORT: "the port",
  FSEVENTWRAP: "the watcher",
  STATWATCHER: "the watcher",
  SIGNALWRAP: "the signal",
};
const OF_THE_POOL = /^(FSREQ|FILEHANDLECLOSEREQ|GET\w+INFOREQWRAP|ZLIB|(?!HTTP)\w+REQUEST)/;
const OF_A_SOCKET = /^(\w+CONNECTWRAP|WRITEWRAP|SHUTDOWNWRAP|UDPSENDWRAP|QUERYWRAP)$/;

/** @type {Set<Wait>} */
const watched = new Set();
/** Those that the running step has to do with. @type {Set<Wait>} */
const touched = new Set();
/** They are over, unless a tick or a job of the running callback makes their next request. @type {Set<Wait>} */
const paused = new Set();
/** Node marks an immediate as destroyed before it runs that. @type {object | undefined} */
let starting;
let count = 0;
let quiet = { since: 0, timers: 0 };

/** @param {string} type */
const isHandle = (type) => type in NOUNS;
/** @param {Task} task */
const isTimer = ({ kind }) => kind === "timer" || kind === "immediate";

/** @type {(resource: any, task: Task) => State} */
function stateOf(resource, task) {
  const { type } = task;
  if (isTimer(task) && resource._destroyed && resource !== starting) return "over";
  if (type === "ZLIB") return resource.buffer ? "referenced" : "over";
  // A synchronous call makes such a job too.
  if (type.endsWith("REQUEST")) return resource.ondone ? "referenced" : "over";
  if (!isTimer(task) && !isHandle(type)) return "referenced";
  // A closed handle has no descriptor, and says nothing once Node has let go of it.
  const [hasRef, isStream] = [resource.hasRef(), /^(TCP|PIPE|TTY)/.test(type)];
  if (hasRef === undefined) return "over";
  if (type !== "TTYWRAP" && resource.fd < 0) return "idle";
  if (isStream && !resource.reading && !resource.onconnection) return "idle";
  return hasRef ? "referenced" : "unreferenced";
}

/** As in "the server of `listen`". @type {(type: string, call?: Task["call"]) => string} */
function nameOfResource(type, call) {
  const noun =
    NOUNS[type] ?? (type === "Timeout" ? "a timer" : type === "Immediate" ? "an immediate" : "the socket");
  if (OF_THE_POOL.test(type)) return call?.name ? `the \`${call.name}\` callback` : "a request to the pool";
  if (call?.name.startsWith("new ")) return noun;
  return call?.name ? `${noun} of \`${call.name}\`` : noun.replace("the", "a");
}

/** @type {(resource: any, task: Task) => void} */
function watch(resource, task) {
  const { call, type } = task;
  const fresh = () => ({ resources: new Map(), ms: status().ms, isOfThePool: true });
  /** @type {Wait} */
  const wait = (task.wait ??= isTimer(task) ? fresh() : (call.wait ??= fresh()));
  if (!isTimer(task) && !isHandle(type) && !OF_THE_POOL.test(type) && !OF_A_SOCKET.test(type)) return;
  wait.isOfThePool &&= task.kind === "pool";
  wait.resources.set(resource, task);
  touched.add(wait);
  watched.add(wait);
}

/** @type {(resource: any, task: Task, step: Step) => void} */
function noteRun(resource, task, step) {
  starting = undefined;
  const { wait, type } = task;
  if (!wait) return;
  if (type === "ZLIB") watch(resource, task);
  else if (step.kind === "close" || /^(PROCESSWRAP|WORKER)$/.test(type) || !(isHandle(type) || isTimer(task)))
    wait.resources.delete(resource);
  if (task.kind === "timer") wait.ms = step.position.ms;
  wait.isRunning = true;
  touched.add(wait);
}

/** @type {(wait: Wait, cancelledIn?: Step) => void} */
function leaveQueue(wait, cancelledIn) {
  if (wait.id !== undefined)
    note({ leave: { wait: wait.id, cancelledBy: cancelledIn && linkTo(cancelledIn) } });
  wait.id = undefined;
}

/** @type {(wait: Wait, resource: any, task: Task, step: Step) => void} */
function enterQueue(wait, resource, task, step) {
  const { kind, call, subject, what, delay = 0 } = task;
  const { what: words, at } = subject ?? { what, at: call.place };
  const own = { kind: kind === "close" ? "socket" : kind, what: words, at, queuedAt: call.place };
  const [cause, ms] = [linkTo(step), wait.ms ?? status().ms];
  Object.assign(wait, {
    id: count++,
    ms: undefined,
    isReferenced: true,
    isRunning: false,
    start: resource._idleStart,
  });
  note({ enter: { ...own, wait: wait.id, from: call.from, cause, ms, delay } });
}

/** @type {(wait: Wait, step: Step, isOfThisStep: boolean) => void} */
function lookAt(wait, step, isOfThisStep) {
  let [leading, isReferenced] = [undefined, false];
  for (const [resource, task] of wait.resources) {
    const state = stateOf(resource, task);
    if (state === "over") wait.resources.delete(resource);
    if (task.subject && wait.id === undefined && !wait.isRunning) enterQueue(wait, resource, task, step);
    if (state === "over" && isTimer(task) && !wait.isRunning)
      leaveQueue(wait, isOfThisStep && task.subject ? step : undefined);
    if (state === "over" || state === "idle" || isReferenced) continue;
    // What Node keeps for itself matters only if it keeps the loop alive.
    if (state === "referenced" || task.subject || wait.id !== undefined) leading = { resource, task };
    isReferenced = state === "referenced";
  }
  if (wait.resources.size === 0) watched.delete(wait);
  if (leading?.task.kind === "timer" && leading.resource._idleStart !== wait.start) leaveQueue(wait);
  if (leading && wait.id === undefined) enterQueue(wait, leading.resource, leading.task, step);
  if (wait.id === undefined) return;
  if (!leading) paused.add(wait);
  else paused.delete(wait);
  if (isReferenced !== wait.isReferenced) note({ reference: { wait: wait.id, isReferenced } });
  wait.isReferenced = isReferenced;
}

/** @param {Step} step */
function noteEndOfStep(step) {
  const isDue = step.index % Math.ceil(watched.size / MOST_LOOKED_AT) === 0;
  for (const wait of touched) lookAt(wait, step, true);
  if (isDue) for (const wait of watched) lookAt(wait, step, watched.size <= MOST_LOOKED_AT);
  touched.clear();
  if (step.isShown) quiet = { since: step.position.ms, timers: 0 };
}

/** Called as the loop goes on from a callback, and from its ticks and jobs. */
function noteEndOfCallback() {
  const step = callbackStep();
  const { wait, lastTrip } = step.task;
  // The last round trip of a request has a row, even if nothing is seen to come of it.
  if (wait?.isOfThePool && !wait.hasRun && paused.has(wait)) show(lastTrip, step);
  for (const each of paused) leaveQueue(each);
  paused.clear();
  if (step.kind === "timer" && !step.isShown && isEndless(step.position)) giveUp();
}

/** Only timers of Node's or of a package have run for long. @param {Step["position"]} position */
function isEndless({ ms, isInherited }) {
  if (settings.tracing.scopes || isInherited || threadId !== 0) return false;
  quiet.timers++;
  if ((ms - quiet.since) * 1e6 < ENDLESS_TIME) return false;
  const tasks = [...watched].flatMap((wait) => (wait.id === undefined ? [] : [...wait.resources.values()]));
  const mayGoOn = (/** @type {Task} */ { type, subject }) => subject || /^(PROCESSWRAP|WORKER)$/.test(type);
  const isOnlyOpen = tasks.length > 0 && tasks.every(({ type }) => isHandle(type));
  return !tasks.some(mayGoOn) && (isOnlyOpen || quiet.timers >= ENDLESS_TIMERS);
}

module.exports = {
  OF_A_SOCKET,
  OF_THE_POOL,
  isHandle,
  nameOfResource,
  noteEndOfCallback,
  noteEndOfStep,
  noteRun,
  /** @param {object} resource */
  noteStart: (resource) => void (starting = resource),
  watch,
};
