// Finds the user's code: which of their calls is under way, and where a function of theirs is written.
"use strict";

const { captureFrames, isRunnersFile, isUsersFile, pathOf } = require("../frames.js");
const { whereIs } = require("../inspector.js");
const { settings } = require("../notes.js");
const { currentScope } = require("../scopes.js");
const { placeOf } = require("../source-maps.js");
const { currentStep, show } = require("./steps.js");

/**
 * @typedef {import("../source-maps.js").Place} Place
 * @typedef {ReturnType<typeof captureFrames>} Frames
 * @typedef {{ what: string, at?: Place, isOfCode?: boolean }} Subject
 *
 * @typedef {object} Call
 * @property {string} name As in "fs.readFile".
 * @property {Place} place
 * @property {Place} [from] The outermost call that has led to it, if that is in another file.
 * @property {string} site It tells this from every other call in the sources.
 * @property {ReturnType<typeof currentScope>} scope The one that it was made in.
 * @property {Set<string>} types Of the resources that it has made at once.
 * @property {Function} [callback] The one that it was given, if that is known.
 * @property {import("./waits.js").Wait} [wait]
 *
 * @typedef {object} Caller
 * @property {Call} call
 * @property {string[]} callees What has been entered since the user's frame, from the outermost in.
 * @property {string} within The name of the user's function.
 * @property {string} position It tells that function from every other.
 * @property {boolean} isDirect No function of Node's or of a package has been entered.
 */

const MOST_FRAMES = 60;
const SCRIPT = __dirname.slice(0, -"tracing".length);
const MODULES =
  /^node:(?:internal\/)?(fs\/promises|timers\/promises|dns\/promises|fs|crypto|dns|https?|net|tls)(\/|$)/;
/** A text that is shorter may be that of the user's function too. */
const TELLING_LENGTH = 40;

const { locates } = settings.tracing;
const { toString } = Function.prototype;
/** @type {WeakMap<Function, Place | null>} */
const placesOfFunctions = new WeakMap();
/** @type {Map<string, Place | null>} */
const placesOfTexts = new Map();
/** @type {{ call: Call, step: import("./steps.js").Step } | undefined} */
let latest;

/** @type {(file: string, line: number, column: number) => Place} */
const inSource = (file, line, column) =>
  locates ? placeOf(file, line, column) : { file: pathOf(file), line };

function framesInSight() {
  const frames = captureFrames(MOST_FRAMES, framesInSight).filter(
    ({ frame, file }) => !frame.isAsync() && !file.startsWith(SCRIPT) && !file.endsWith("_hooks"),
  );
  // tap runs a test within the call that declares it, which is no part of the test.
  if (!currentScope().isTest || currentStep().kind !== "main") return frames;
  return frames.slice(0, frames.findLastIndex(({ file }) => isRunnersFile(file)) + 1 || undefined);
}

/** @param {Frames[0]} own */
const isUsers = ({ file }) => isUsersFile(file);

/** @param {Frames[0]} own */
const nameOf = ({ frame }) => frame.getFunctionName()?.split(".").at(-1) ?? "";

/** @type {(what: string, name: string) => string} */
const withName = (what, name) => (name ? `${what} \`${name.replace(/^(bound )+/, "")}\`` : what);

/** @param {Frames} entered From the outermost in. */
function calleeOf(entered) {
  const first = entered.find(({ file }) => file && file !== "node:internal/util") ?? entered[0];
  if (!first) return "";
  if (first.file === "node:zlib") return "zlib";
  const name = first.frame.getMethodName() ?? nameOf(first);
  if (first.frame.isConstructor()) return `new ${name}`;
  const isMethod = !/^(Object|Module|Function|object|null)$/.test(first.frame.getTypeName());
  const module = isMethod ? undefined : MODULES.exec(first.file)?.[1];
  return module ? `${module.replace("/", ".")}.${name}` : name;
}

/** Names the running step after the function that it has entered. @type {(frames: Frames, outermost: number) => void} */
function noteCode(frames, outermost) {
  const [{ task }, { frame, file }] = [currentStep(), frames[outermost]];
  const [line, column] = [frame.getEnclosingLineNumber(), frame.getEnclosingColumnNumber()];
  const [name, isModule] = [nameOf(frames[outermost]), line <= 1 && column <= 1 && !frame.getFunctionName()];
  // The call that declares a test may have led to this step, but one that the test has made leads to a callback.
  const mayBeTest = currentScope().isTest && task.call?.scope !== currentScope();
  const isTest = mayBeTest && frames.slice(outermost).some(({ file }) => isRunnersFile(file));
  const words = () => {
    if (isTest) return "the test's code";
    if (task.kind === "main" || task.kind === "event") return task.what;
    if (task.kind === "pool" && (!name || task.call?.callback)) return withName(task.what, name);
    if (isModule && task.kind === "job") return "the module's body";
    if (name) return withName("the function", name);
    return task.call?.name ? `a callback of \`${task.call.name}\`` : "a callback";
  };
  show({ what: words(), at: inSource(file, line || 1, column || 1), isOfCode: true });
}

/**
 * `undefined` if the user's code is not on the stack. All that one call makes gets the same `Call`, and a second
 * resource of one `type` shows that a loop has made the call again.
 * @type {(type?: string) => Caller | undefined}
 */
function callerNow(type) {
  const frames = framesInSight();
  const [innermost, step] = [frames.findIndex(isUsers), currentStep()];
  // V8 enters a module once as it links it, and runs none of its code then.
  if (innermost < 0 || /instantiate/.test(frames[innermost + 1]?.frame.getFunctionName())) return undefined;
  if (!step.hasCode) noteCode(frames, frames.findLastIndex(isUsers));
  const [{ frame, file }, entered] = [frames[innermost], frames.slice(0, innermost).reverse()];
  const [line, column] = [frame.getLineNumber(), frame.getColumnNumber()];
  const site = `${file}:${line}:${column}`;
  if (latest?.step !== step || latest.call.site !== site || latest.call.types.has(type)) {
    const outer = frames.findLast(isUsers);
    const from =
      outer.file === file
        ? undefined
        : inSource(outer.file, outer.frame.getLineNumber(), outer.frame.getColumnNumber());
    const call = {
      name: calleeOf(entered),
      place: inSource(file, line, column),
      from,
      site,
      scope: currentScope(),
      types: new Set(),
    };
    latest = { call, step };
  }
  if (type) latest.call.types.add(type);
  const position = `${file}:${frame.getEnclosingLineNumber()}:${frame.getEnclosingColumnNumber()}`;
  const isDirect = entered.every(({ file }) => !file);
  return {
    call: latest.call,
    callees: entered.map(nameOf),
    within: nameOf(frames[innermost]),
    position,
    isDirect,
  };
}

/** For a tick or a job that runs none of the user's code. @param {Call} [call] */
const nameOfWork = (call) => (call?.name ? `the work of \`${call.name}\`` : "Node's own work");

/** A generator's end settles a promise too, though it may have run nothing. */
function lookForSettler() {
  if (currentStep().hasCode) return;
  const frames = framesInSight();
  const outermost = frames.findLastIndex(isUsers);
  const caller = frames[outermost + 1];
  if (outermost >= 0 && (caller?.file || caller?.frame.getFunctionName() !== "next"))
    noteCode(frames, outermost);
}

/** For a sign that the user's code may be running. */
const lookForCode = () => void (currentStep().hasCode || callerNow());

/**
 * `null` for a function that is not the user's. Each look takes a tenth of a millisecond, so closures share one if the
 * same call `site` is given them.
 * @type {(given: Function, site?: string) => Place | null}
 */
function placeOfFunction(given, site = "") {
  if (!locates) return null;
  if (placesOfFunctions.has(given)) return placesOfFunctions.get(given);
  const text = toString.call(given);
  const key = `${site} ${given.name} ${text}`;
  let place = placesOfTexts.get(key);
  if (place === undefined) {
    const location = whereIs(given);
    place =
      location && isUsersFile(location.file) ? placeOf(location.file, location.line, location.column) : null;
    if (site || (location && !place && text.length >= TELLING_LENGTH)) placesOfTexts.set(key, place);
  }
  placesOfFunctions.set(given, place);
  return place;
}

/** A function that is not the user's is placed at the call that was given it. @type {(what: string, given: unknown, call?: Call) => Subject} */
function subjectOf(what, given, call) {
  const at = typeof given === "function" && placeOfFunction(given, call?.site);
  return at
    ? { what: withName(what, /** @type {Function} */ (given).name), at, isOfCode: true }
    : { what, at: call?.place };
}

module.exports = { callerNow, lookForCode, lookForSettler, nameOfWork, placeOfFunction, subjectOf };
