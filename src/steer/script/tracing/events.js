// Names a step after the listener of the user's that it calls, and makes steps of the events on the process.
"use strict";

const { EventEmitter, getEventListeners } = require("events");
const { MessagePort } = require("worker_threads");
const { describeError } = require("../errors.js");
const { harmless, wrap } = require("../hidden.js");
const { unrunTicks } = require("./callbacks.js");
const { callerNow, lookForCode, placeOfFunction, subjectOf } = require("./calls.js");
const { unrunReactions } = require("./promises.js");
const { begin, callbackStep, currentStep, end, exit, isTracing, linkTo, note, show } = require("./steps.js");
const { noteEndOfCallback } = require("./waits.js");

/** `dispatchEvent` and Node's own ports go through this. */
const DISPATCH = Symbol.for("nodejs.internal.kHybridDispatch");
const ENDINGS = ["beforeExit", "exit"];
const REJECTIONS = ["unhandledRejection", "rejectionHandled"];

/** The inspector's session is an emitter too. */
let isLooking = false;

/** @type {(emitter: any, event: unknown) => void} */
function noteEvent(emitter, event) {
  if (isLooking || currentStep().hasCode || typeof event !== "string" || !isTracing()) return;
  if (event.startsWith("Debugger.") || event === "inspectorNotification") return;
  isLooking = true;
  try {
    const all = emitter._events ? [emitter._events[event] ?? []].flat() : getEventListeners(emitter, event);
    // Node wraps a listener of `once`, and a handler such as `onmessage`.
    const own = all
      .map((each) => each.listener ?? each.handler ?? each)
      .find((each) => placeOfFunction(each));
    if (own) lookForCode();
    if (own && !currentStep().hasCode) show(subjectOf(`the \`${event}\` listener`, own));
  } finally {
    isLooking = false;
  }
}

/** Tells whether the event is a step of its own. @type {(event: string, error: unknown) => boolean} */
function beginEventOfProcess(event, error) {
  const step = currentStep();
  if (event === "uncaughtExceptionMonitor" && isTracing()) {
    const uncaught = describeError(error);
    show(step.hasCode || !uncaught.place ? undefined : { what: step.task.what, at: uncaught.place });
    note({ uncaught });
  }
  // The main script has no hook for its end. Only `process.exit` and an uncaught error emit `exit` within a step.
  const isWithin = step.isOpen && (step.kind !== "main" || event === "exit");
  if (isWithin || ![...ENDINGS, ...REJECTIONS].includes(event)) return false;
  // One check tells of all rejections, and the user's own wrapper of `emit` has begun its step already.
  const goesOn =
    step.kind === "event" && (REJECTIONS.includes(event) ? !step.phase : callerNow() !== undefined);
  if (goesOn) return (step.isOpen = true);
  if (step.isOpen) end();
  const isEnding = ENDINGS.includes(event);
  if (isEnding) noteEndOfCallback();
  const what = isEnding ? `the \`${event}\` listeners` : "the check for unhandled rejections";
  begin({ kind: "event", type: event, what }, isEnding ? "exit" : undefined);
  return true;
}

/** @param {boolean} runsJobs */
function tellOfUnrun(runsJobs) {
  for (const { kind, subject, call, cause } of unrunTicks())
    note({ unrun: { kind, what: subject.what, at: subject.at, queuedAt: call.place, cause: linkTo(cause) } });
  for (const { waiter, awaited, call, madeIn } of unrunReactions()) {
    if (!waiter) continue;
    const { what, at } = waiter;
    const cause =
      awaited.settledIn && linkTo(awaited.settledIn.index > madeIn.index ? awaited.settledIn : madeIn);
    if (!cause) note({ stuck: { what, at, madeAt: awaited.call?.place } });
    else if (!runsJobs) note({ unrun: { kind: "job", what, at, queuedAt: call.place, cause } });
  }
}

/** @type {(emit: Function, emitter: object, args: any[]) => unknown} */
function aroundEmit(emit, emitter, args) {
  let isStep = false;
  harmless(() => {
    isStep = emitter === process && beginEventOfProcess(args[0], args[1]);
    noteEvent(emitter, args[0]);
  })();
  const result = Reflect.apply(emit, emitter, args);
  // An unhandled rejection becomes an uncaught error only after its event.
  if (isStep && (result || args[0] !== "unhandledRejection")) harmless(end)();
  if (emitter === process && args[0] === "exit") harmless(noteExit)(isStep);
  return result;
}

/** Only after a natural exit do promise jobs still run. @param {boolean} isNatural */
function noteExit(isNatural) {
  // A timer that ends the process is not marked as done.
  if (currentStep().kind === "timer") currentStep().task.wait?.resources.clear();
  if (currentStep().isOpen) end();
  if (callbackStep().kind !== "event") noteEndOfCallback();
  tellOfUnrun(isNatural);
  exit();
}

function watchEvents() {
  const ofProcess = Object.getPrototypeOf(process);
  if (Object.hasOwn(ofProcess, "emit")) wrap(ofProcess, "emit", aroundEmit);
  wrap(EventEmitter.prototype, "emit", aroundEmit);
  wrap(EventTarget.prototype, DISPATCH, (dispatch, target, args) => {
    harmless(noteEvent)(target, args[1]);
    return Reflect.apply(dispatch, target, args);
  });
  wrap(MessagePort.prototype, "postMessage", (post, port, args) => {
    if (isTracing()) harmless(lookForCode)();
    return Reflect.apply(post, port, args);
  });
}

module.exports = { watchEvents };
