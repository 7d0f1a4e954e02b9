// Makes a step of each callback and tick that `async_hooks` tells of, in the phase where the library finds the loop.
"use strict";

const { executionAsyncResource } = require("async_hooks");
const fs = require("fs");
const { types } = require("util");
const { harmless, hookCallbacks, wrap } = require("../hidden.js");
const { status } = require("../notes.js");
const { NATIVE } = require("../resources.js");
const { callerNow, nameOfWork, subjectOf } = require("./calls.js");
const { begin, currentStep, end, isTracing, linkTo, note, watchEnds } = require("./steps.js");
const waits = require("./waits.js");

/** @typedef {import("./steps.js").Task} Task */

/** @type {Record<string, [kind: Task["kind"], scheduler: RegExp, callbackOf: (resource: any) => unknown]>} */
const OF_JAVASCRIPT = {
  Timeout: ["timer", /^set(Timeout|Interval)$/, (timer) => timer._onTimeout],
  Immediate: ["immediate", /^setImmediate$/, (immediate) => immediate._onImmediate],
  TickObject: ["tick", /^nextTick$/, (tick) => tick.callback],
  Microtask: ["job", /^queueMicrotask$/, () => queued],
};
/** A call makes several of each of these. */
const REPEATED = /^(PIPEWRAP|MESSAGEPORT|SIGNALWRAP|TickObject|Microtask|Timeout|Immediate)$/;
/** What a worker or a child has from its start is older than the script. @type {Record<string, string>} */
const TYPES_OF_CLASSES = { MessagePort: "MESSAGEPORT", Pipe: "PIPEWRAP", TCP: "TCPWRAP" };

/** @type {WeakMap<object, Task>} */
const tasks = new WeakMap();
/** The ticks that the user's code has queued, until they run. @type {Set<Task>} */
const ticks = new Set();
/** The children and workers of the running step, which have no id until they have started. @type {[any, Task][]} */
let offspring = [];
/** The resource of the running step, and its id. @type {[object?, number?]} */
let running = [];
/** The same for a step that goes on after the running one, with its task. @type {[typeof running, Task] | undefined} */
let interrupted;
/** The callback that `queueMicrotask` or a function of `fs` has been given, while that call lasts. @type {unknown} */
let queued;

/** @type {(type: string, resource: any) => void} */
function noteResource(type, resource) {
  const step = currentStep();
  const caller = callerNow(REPEATED.test(type) ? undefined : type);
  const call = caller?.call ?? step.task.call;
  const [kind = waits.OF_THE_POOL.test(type) ? "pool" : "socket", scheduler, callbackOf] =
    OF_JAVASCRIPT[type] ?? [];
  const isMicrotask = kind === "tick" || kind === "job";
  const what = isMicrotask ? nameOfWork(call) : waits.nameOfResource(type, call);
  /** @type {Task} */
  const task = { kind, type, cause: step, call, what };
  if (caller && scheduler?.test(caller.callees[0]))
    task.subject = subjectOf(`the \`${call.name}\` callback`, callbackOf(resource), call);
  if (caller && kind === "pool" && queued) call.callback = /** @type {Function} */ (queued);
  if (kind === "timer") task.delay = Math.trunc(resource._idleTimeout);
  tasks.set(resource, task);
  if (task.subject && isMicrotask) ticks.add(task);
  if (call && !isMicrotask) waits.watch(resource, task);
  if (call && /^(PROCESSWRAP|WORKER)$/.test(type)) offspring.push([resource, task]);
}

/** @type {(resource: any, task: Task, position: ReturnType<typeof status>) => string} */
function phaseOf(resource, { kind, type }, { hasPolled, isInPoll }) {
  if (kind === "timer" || kind === "immediate") return kind === "timer" ? "timers" : "check";
  if (isInPoll) return "poll";
  // A write that is cut short is told so as its handle closes.
  if (waits.OF_A_SOCKET.test(type) && type !== "QUERYWRAP")
    return resource.handle?.fd < 0 && hasPolled ? "close" : "pending";
  if (!hasPolled) return "timers";
  return waits.isHandle(type) && type !== "WORKER" ? "close" : "check";
}

/** @param {any} resource @returns {Task | undefined} */
function taskOfOlder(resource) {
  const { name } = resource.constructor ?? {};
  if (name === "Timeout" || name === "Immediate")
    return { kind: OF_JAVASCRIPT[name][0], type: name, what: waits.nameOfResource(name) };
  if (name === "Object" && "callback" in resource) return { kind: "tick", what: nameOfWork() };
  // The program's own `AsyncResource`s are no callbacks of the loop.
  if (types.isPromise(resource) || "runInAsyncScope" in resource || name === "Connection") return undefined;
  const type = TYPES_OF_CLASSES[name] ?? "";
  return { kind: "socket", type, what: waits.nameOfResource(type) };
}

/** @param {number} id */
function noteCallback(id) {
  const [resource, step] = [executionAsyncResource(), currentStep()];
  const task = tasks.get(resource) ?? taskOfOlder(resource);
  if (!task) return;
  if (task.kind === "tick" || task.kind === "job") {
    ticks.delete(task);
    running = [resource, id];
    return begin(task);
  }
  const position = status();
  // The main script has no hook for its end.
  const isNested =
    step.isOpen && (step.kind !== "main" || (!position.hasPolled && !waits.OF_A_SOCKET.test(task.type)));
  // A worker's exit first takes up what is left in its ports.
  if (isNested && task.type === "MESSAGEPORT" && step.task.type === "WORKER") {
    [interrupted, running] = [
      [running, step.task],
      [resource, id],
    ];
    return beginCallback(resource, { ...task, type: "MESSAGEPORT of an ended worker" }, step.position);
  }
  if (isNested && task.kind !== "timer" && task.kind !== "immediate") return;
  // The parser of HTTP calls back for each part of a message, and lets ticks run only after the last.
  const goesOn =
    resource === running[0] && task.type.startsWith("HTTP") && step.position?.turn === position.turn;
  running = [resource, id];
  if (goesOn) return void (step.isOpen = true);
  beginCallback(resource, task, position);
}

/** @type {(resource: any, task: Task, position: ReturnType<typeof status>) => void} */
function beginCallback(resource, task, position) {
  waits.noteStart(resource);
  if (currentStep().isOpen) end();
  waits.noteEndOfCallback();
  const [phase, { call }] = [phaseOf(resource, task, position), task];
  const isClosing = phase === "close" && waits.isHandle(task.type);
  const own = {
    ...task,
    kind: isClosing ? "close" : task.kind,
    handle: task.kind === "socket" ? task.what : undefined,
  };
  if (task.kind === "socket") own.what = isClosing ? `${task.what} closing` : `an event of ${task.what}`;
  if (call?.callback && task.kind === "pool") own.lastTrip = subjectOf(task.what, call.callback, call);
  begin(own, phase, position);
  waits.noteRun(resource, task, currentStep());
}

/** @param {number} id */
function noteEndOfCallback(id) {
  const step = currentStep();
  if (id !== running[1] || !step.isOpen) return;
  end();
  if (!interrupted) return;
  const [outer, task] = interrupted;
  [running, interrupted] = [outer, undefined];
  begin(task, step.phase, step.position);
}

/** @param {import("./steps.js").Step} step */
function noteEndOfStep(step) {
  waits.noteEndOfStep(step);
  for (const [{ pid, threadId }, { call }] of offspring)
    note({ offspring: { pid, threadId, cause: linkTo(step), at: call.place } });
  offspring = [];
}

/** @type {(original: Function, self: unknown, args: unknown[]) => unknown} */
function withCallback(original, self, args) {
  const outer = queued;
  queued = args.findLast((each) => typeof each === "function");
  try {
    return Reflect.apply(original, self, args);
  } finally {
    queued = outer;
  }
}

function watchCallbacks() {
  watchEnds(noteEndOfStep);
  hookCallbacks({
    init: harmless((_, type, __, resource) => {
      if (isTracing() && (type in OF_JAVASCRIPT || (NATIVE.test(type) && type !== "PROMISE")))
        noteResource(type, resource);
    }),
    before: harmless(noteCallback),
    after: harmless(noteEndOfCallback),
  });
  // Node keeps these callbacks where no hook finds them.
  wrap(globalThis, "queueMicrotask", withCallback);
  for (const name of Object.keys(fs)) if (`${name}Sync` in fs && fs[name]) wrap(fs, name, withCallback);
}

module.exports = { unrunTicks: () => ticks, watchCallbacks };
