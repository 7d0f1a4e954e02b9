// Knows which step is running. It tells of those that run the user's code, and only counts the others.
// `trace/steered/notes.rs` has the form of what is told.
"use strict";

const { fstatSync, readFileSync } = require("fs");
const { threadId } = require("worker_threads");
const { NOWHERE, Note, send, settings, status, tell } = require("../notes.js");
const { currentScope } = require("../scopes.js");

/**
 * @typedef {import("./calls.js").Subject} Subject
 * @typedef {import("../source-maps.js").Place} Place
 * @typedef {"main" | "tick" | "job" | "timer" | "pool" | "socket" | "immediate" | "close" | "event"} Kind
 *
 * @typedef {object} Task What is known of a callback before it runs.
 * @property {Kind} kind
 * @property {Step} [cause] The step that has queued it.
 * @property {import("./calls.js").Call} [call] The call of the user's that has led to it.
 * @property {Subject} [subject] If it has one, it is shown whatever it does.
 * @property {string} [what] What it is called if it is shown all the same.
 * @property {Subject} [lastTrip] What a round trip is called if it turns out to be the last of its request.
 * @property {string} [handle] Words for the socket or the port that it is an event of.
 * @property {number} [delay] A timer's.
 * @property {string} [type] That of its resource.
 * @property {import("./waits.js").Wait} [wait]
 * @property {{ madeAt?: Place, settledIn?: Step }} [awaited]
 *
 * @typedef {object} Step
 * @property {number} index Among all steps, also those that are not told of.
 * @property {Kind} kind
 * @property {Kind} follows The kind of the step before.
 * @property {Task} [task] It is let go once no more can be told, or each step would keep all before it.
 * @property {Link} cause
 * @property {string} [phase] A tick or a job has that of the callback before it.
 * @property {ReturnType<typeof status>} position
 * @property {number} [number] Among the steps that have been told of.
 * @property {boolean} [isShown]
 * @property {boolean} [hasCode] The user's code in it has been found.
 * @property {boolean} isOpen
 *
 * @typedef {{ step: number, through: number }} Link A step that is told of, and how many lie between that and another.
 */

const { mostSteps, scopes, inodes } = settings.tracing;
const { isInherited } = status();
/** A shell or a package manager may stand between a child and the Node that has started it. */
const MOST_ANCESTORS = 3;

/** @type {Step} */
let current;
/** The latest step that is no tick or job. @type {Step} */
let callback;
let [told, shown, folded] = [0, 0, 0];
let isCut = false;
/** The jobs that run after that are part of its step. */
let hasExited = false;
/** @type {(step: Step) => void} */
let onEnd = () => {};

/** @param {object} content */
const note = (content) => void (isCut || tell(currentScope().id, { trace: content }));

/** What a test has started is followed beyond the test's end. */
const isTracing = () =>
  !isCut && (!scopes || isInherited || scopes.includes(currentScope().id) || current.task.call !== undefined);

/** Which of the command's own streams a descriptor is, or -1. @param {number} fd */
function streamOf(fd) {
  try {
    return inodes.indexOf(fstatSync(fd).ino);
  } catch {
    // It is closed.
    return -1;
  }
}

function ancestors() {
  const all = [process.pid];
  try {
    while (all.length <= MOST_ANCESTORS)
      all.push(Number(/\) \S (\d+)[^)]*$/.exec(readFileSync(`/proc/${all.at(-1)}/stat`, "latin1"))[1]));
  } catch {
    // There are no more, or one has ended.
  }
  return all;
}

function beginLoop() {
  note({ loop: { node: parseInt(process.versions.node), threadId, pids: ancestors(), isInherited } });
  const task = { kind: /** @type {Kind} */ ("main"), what: "the main script" };
  begin(task, "main");
  announce(current);
}

/** @type {(step: Step) => Link} */
const linkTo = (step) =>
  step.number === undefined
    ? { step: step.cause.step, through: step.cause.through + 1 }
    : { step: step.number, through: 0 };

/** A tick or a job has no phase. @type {(task: Task, phase?: string, position?: Step["position"]) => void} */
function begin(task, phase, position = status()) {
  if (hasExited) return;
  if (current?.isOpen) end();
  const cause = task.cause ? linkTo(task.cause) : { step: 0, through: 0 };
  const [index, follows] = [(current?.index ?? 0) + 1, current?.kind];
  if (current && current !== callback) current.task = undefined;
  if (callback && phase) callback.task = undefined;
  current = { index, kind: task.kind, follows, task, cause, phase, position, isOpen: true };
  if (phase) callback = current;
  if (isTracing()) folded++;
  // It may be shown only later, and must have its place among the steps of other loops.
  if (phase && task.call) announce(current);
  if (task.subject) show(task.subject);
}

function end() {
  current.isOpen = false;
  onEnd(current);
  if (!current.isShown) return;
  const { ms } = status();
  if (ms > current.position.ms) note({ end: { step: current.number, ms } });
}

/** @param {Step} step */
function announce(step) {
  const { kind, follows, cause, task } = step;
  const { turn, ms } = step.position;
  const phase = step.phase ?? (isAfterCallback(step) ? callback.phase : phaseAt(step.position));
  step.number = told++;
  note({ step: { kind, follows, type: task.type, turn, phase, ms, cause } });
}

/**
 * Some of Node's callbacks tell no hook, such as V8's tasks. One of them runs what an uncaught error has left queued.
 * @param {Step} step
 */
const isAfterCallback = ({ position }) =>
  position.turn === callback.position.turn && phaseAt(position) === phaseAt(callback.position);

/** As far as the library can tell. @param {Step["position"]} position */
const phaseAt = ({ hasPolled, isInPoll }) => (isInPoll ? "poll" : hasPolled ? "check" : "timers");

/** Gives a step its row, or another name. @type {(subject?: Subject, step?: Step) => void} */
function show(subject, step = current) {
  if (isCut || (step.isShown && (!subject || hasExited))) return;
  const { what, call, wait, awaited, handle } = step.task;
  if (step.number === undefined) {
    if (callback.task.call && !callback.isShown && isAfterCallback(step)) show(undefined, callback);
    announce(step);
  }
  const name = subject ?? { what, at: call?.place };
  step.hasCode ||= name.isOfCode;
  if (step.isShown) return note({ name: { step: step.number, what: name.what, at: name.at } });
  if (shown++ >= mostSteps) return cut("steps");
  const settled = awaited?.settledIn && linkTo(awaited.settledIn);
  const promise = awaited && { madeAt: awaited.madeAt, settledBy: settled };
  const own = { step: step.number, what: name.what, at: name.at, queuedAt: call?.place ?? name.at };
  note({ show: { ...own, wait: wait?.id, handle, promise, folded: Math.max(0, folded - 1) } });
  [step.isShown, folded] = [true, 0];
  if (wait) Object.assign(wait, { id: undefined, hasRun: true });
}

/** @param {"steps" | "output"} limit */
function cut(limit) {
  note({ cut: limit });
  isCut = true;
  if (!scopes) giveUp();
}

function exit() {
  note({ exit: null });
  hasExited = true;
}

/** Has evloop end the run. */
const giveUp = () => void send(Note.ENDLESS, NOWHERE);

module.exports = {
  begin,
  beginLoop,
  callbackStep: () => callback,
  currentStep: () => current,
  cut,
  end,
  exit,
  giveUp,
  isTracing,
  linkTo,
  note,
  show,
  streamOf,
  /** @param {(step: Step) => void} listener */
  watchEnds: (listener) => void (onEnd = listener),
};
