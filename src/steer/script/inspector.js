// Asks V8 what only its inspector knows: a script's source map, and where a function is written.
"use strict";

const { pathOf } = require("./frames.js");

/** @type {import("inspector").Session | undefined} */
let session;
/** @type {Map<string, string>} */
const addressesOfMaps = new Map();
/** By the id of each script. @type {Map<string, string>} */
const names = new Map();
/** The inspector is handed a function through this. */
const holder = { function: undefined };
/** @type {string | undefined} */
let idOfHolder;

/** On its own thread, the inspector answers at once. @type {(method: string, params?: object) => any} */
function ask(method, params) {
  let answer;
  connect().post(method, params, (_, result) => void (answer = result));
  return answer;
}

function connect() {
  if (session) return session;
  session = new (require("inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { scriptId, url, sourceMapURL } }) => {
    names.set(scriptId, url);
    if (sourceMapURL && /^(\/|file:)/.test(url)) addressesOfMaps.set(pathOf(url), sourceMapURL);
  });
  ask("Debugger.enable");
  ask("Debugger.setSkipAllPauses", { skip: true });
  return session;
}

/** Loaders such as tsx keep a source map only in the code that they hand to V8. @param {string} file */
function addressOfMap(file) {
  connect();
  return addressesOfMaps.get(file);
}

function findHolder() {
  const name = "evloop's holder";
  Reflect.defineProperty(globalThis, name, { value: holder, configurable: true });
  try {
    return ask("Runtime.evaluate", { expression: `this[${JSON.stringify(name)}]` }).result.objectId;
  } finally {
    Reflect.deleteProperty(globalThis, name);
  }
}

/** @type {(objectId: string) => { file: string, line: number, column: number } | undefined} */
function locationOf(objectId) {
  const { internalProperties = [] } = ask("Runtime.getProperties", { objectId, ownProperties: true });
  /** @param {string} wanted */
  const slot = (wanted) => internalProperties.find((/** @type {any} */ it) => it.name === wanted)?.value;
  const [target, location] = [slot("[[TargetFunction]]"), slot("[[FunctionLocation]]")?.value];
  if (target) return locationOf(target.objectId);
  const file = names.get(location?.scriptId);
  return file ? { file, line: location.lineNumber + 1, column: location.columnNumber + 1 } : undefined;
}

/** Lines and columns count from 1. A built-in function has no place. @param {Function} wanted */
function whereIs(wanted) {
  holder.function = wanted;
  const { result } = ask("Runtime.callFunctionOn", {
    objectId: (idOfHolder ??= findHolder()),
    functionDeclaration: "function () { return this.function; }",
    objectGroup: "function",
  });
  holder.function = undefined;
  const location = locationOf(result.objectId);
  ask("Runtime.releaseObjectGroup", { objectGroup: "function" });
  return location;
}

module.exports = { addressOfMap, whereIs };
