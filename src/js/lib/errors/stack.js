// Stack traces in V8's form, and the places in the program's own files that they name.
"use strict";

const host = require("../host");

/**
 * `callee` is the name of the function that is being called there, if one is.
 * @typedef {[file: string, line: number, column: number, name: string, callee: string | undefined]} Site
 */

const { isError, DOMException } = host.engine;
const MOST_CALLS_READ = 32;

/** @type {WeakMap<object, Site[]>} */
const sitesOf = new WeakMap();
/** @type {WeakMap<object, string>} */
const stacks = new WeakMap();

/** @param {string | null | undefined} file */
const isOwn = (file) => !file || file.startsWith("evloop:") || file.startsWith("node:");

/** @type {{ value: unknown, sites: Site[], isKept?: boolean } | undefined} */
let latestPlainThrow;
/** @type {Site[]} */
let stoppedAt = [];
/** While it is set, an error is made only for its calls, which go here. @type {any[] | undefined} */
let callsWanted;

/** @type {(calls: any[], innermostCallee?: string) => Site[]} */
function sitesIn(calls, innermostCallee) {
  const sites = [];
  calls.forEach((call, at) => {
    if (isOwn(call.getFileName())) return;
    const [line, column] = [Math.max(1, call.getLineNumber()), Math.max(1, call.getColumnNumber())];
    const callee = at > 0 ? (calls[at - 1].getFunctionName() ?? "") : innermostCallee;
    sites.push([call.getFileName(), line, column, call.getFunctionName() ?? "", callee]);
  });
  return sites;
}

/** Gives an error a `stack` that notices when it is read. @type {(error: object, text: string) => void} */
exports.setStack = (error, text) => {
  const hasCalls = Error.stackTraceLimit > 0;
  stacks.set(error, text);
  Reflect.defineProperty(error, "stack", {
    get() {
      const does = `${host.isLogging ? "prints" : "reads"} the stack of an error`;
      if (hasCalls) host.differs(does, "Node's stacks list its own calls too", sitesOf.get(error)?.[0]);
      return text;
    },
    set(value) {
      stacks.delete(this);
      Reflect.defineProperty(this, "stack", { value, writable: true, configurable: true });
    },
    configurable: true,
  });
};

/** For a copy that the program has yet to read. @param {any} error */
exports.stackOf = (error) => stacks.get(error) ?? error.stack;

/** @type {(error: any, values: any[], original: Function) => void} */
exports.captureStackTrace = (_, [target, above], original) => {
  original(target, typeof above === "function" ? above : Error.captureStackTrace);
  exports.setStack(target, target.stack);
};

/**
 * The engine calls this for a new error, and again for whatever is thrown after a `catch` or `finally`.
 * @type {(error: any, calls: any[], isStopping: boolean) => string}
 */
exports.prepare = (error, calls, isStopping) => {
  if (callsWanted && !isStopping) return String(callsWanted.push(...calls));
  const isNew = (isError(error) || error instanceof DOMException) && !sitesOf.has(error) && !isStopping;
  const sites = sitesIn(
    calls,
    isNew && Object.getPrototypeOf(error) === Error.prototype ? "Error" : undefined,
  );
  if (isStopping && stoppedAt.length === 0) stoppedAt = sites;
  if (Object(error) !== error) {
    if (latestPlainThrow?.isKept) latestPlainThrow.isKept = false;
    else if (sites.length > 0) latestPlainThrow = { value: error, sites };
    return "";
  }
  if (!sitesOf.get(error)?.length) sitesOf.set(error, sites);
  const isWorded = !isNew || Object.getPrototypeOf(error) === Error.prototype;
  const watchMessage = isWorded ? undefined : require("./engine-messages").reword(error, calls, sites[0]);
  const lines = sites.map(
    ([file, line, column, name]) => `\n    at ${name || "<anonymous>"} (${file}:${line}:${column})`,
  );
  const ofProgram = isStopping ? undefined : host.prepareStackOfProgram;
  const text = ofProgram ? ofProgram(error, calls) : Error.prototype.toString.call(error) + lines.join("");
  if (isNew) {
    // V8 gives an error its stack first.
    const message = Object.getOwnPropertyDescriptor(error, "message");
    if (message) delete error.message;
    exports.setStack(error, text);
    if (message) Object.defineProperty(error, "message", message);
  }
  watchMessage?.();
  return text;
};

/** The next throw only passes this value on. @param {unknown} value */
exports.keepSites = (value) => {
  if (latestPlainThrow && Object.is(latestPlainThrow.value, value)) latestPlainThrow.isKept = true;
};

/** @type {(error: any) => Site[]} */
exports.sitesOf = (error) =>
  sitesOf.get(error) ??
  (latestPlainThrow && Object.is(latestPlainThrow.value, error) ? latestPlainThrow.sites : []);

/** Where the program was first told to stop. It may have run on a little. */
exports.takeStopSites = () => stoppedAt.splice(0);

/** The calls in progress. Those of Node's modules count towards the limit, which the program can lower too. */
function currentCalls(most = MOST_CALLS_READ) {
  const [limit, calls] = [Error.stackTraceLimit, []];
  [Error.stackTraceLimit, callsWanted] = [most, calls];
  try {
    throw new Error();
  } catch {
    // Until something is caught, the engine takes no stack trace for a thrown value that is not an error.
  } finally {
    [Error.stackTraceLimit, callsWanted] = [limit, undefined];
  }
  return calls;
}

exports.currentCalls = currentCalls;

const currentSites = () => sitesIn(currentCalls());

/** Whether the function that asks this was called by the program itself. */
exports.isCalledByProgram = () => !isOwn(currentCalls(4)[3]?.getFileName());

/** @type {(offset: number) => Site | undefined} */
exports.siteAt = (offset) => (offset < 0 ? undefined : ["", offset, 0, "", undefined]);

/** @param {any} value */
exports.isOwnFunction = (value) => typeof value === "function" && /^evloop:/.test(value.fileName);

exports.innermostSite = () => currentSites()[0];

/** The innermost call in the program, outside its packages if there is one, and the call of its named function. */
exports.callSites = () => {
  const all = currentSites();
  const own = all.filter(([file]) => !file.includes("/node_modules/"));
  const named = own.findIndex(([, , , name]) => name !== "" && !name.startsWith("<"));
  const caller = named < 0 ? undefined : own[named + 1];
  const site = own[0] ?? all[0];
  return { site, caller: caller && (caller[0] !== site[0] || caller[1] !== site[1]) ? caller : undefined };
};

exports.callerSite = () => exports.callSites().site;

/** Where the function is written by which the running callback has entered the program. */
exports.entrySite = () =>
  exports.siteOfFunction(
    currentCalls()
      .findLast((call) => !isOwn(call.getFileName()))
      ?.getFunction(),
  );

/** @type {(callback: any) => Site | undefined} */
exports.siteOfFunction = (callback) =>
  isOwn(callback?.fileName)
    ? undefined
    : [callback.fileName, callback.lineNumber, callback.columnNumber, String(callback.name), undefined];
