// Stack traces in V8's form, and the places in the program's own files that they name.
"use strict";

/** @typedef {[file: string, line: number, column: number, name: string]} Site */

const MOST_CALLS_READ = 32;

/** @type {WeakMap<object, Site[]>} */
const sitesOf = new WeakMap();

/** @param {string | null | undefined} file */
const isOwn = (file) => !file || file.startsWith("evloop:") || file.startsWith("node:");

/** @type {{ value: unknown, sites: Site[] } | undefined} */
let latestPlainThrow;
/** @type {Site[]} */
let stoppedAt = [];

/**
 * The engine calls this for a new error, and again for whatever is thrown after a `catch` or `finally`.
 * @type {(error: any, calls: any[], isStopping: boolean) => string}
 */
exports.prepare = (error, calls, isStopping) => {
  /** @type {Site[]} */
  const sites = calls
    .filter((call) => !isOwn(call.getFileName()))
    .map((call) => [
      call.getFileName(),
      Math.max(1, call.getLineNumber()),
      Math.max(1, call.getColumnNumber()),
      call.getFunctionName() ?? "",
    ]);
  if (isStopping && stoppedAt.length === 0) stoppedAt = sites;
  if (Object(error) !== error) {
    if (sites.length > 0) latestPlainThrow = { value: error, sites };
    return "";
  }
  if (!sitesOf.get(error)?.length) sitesOf.set(error, sites);
  const lines = sites.map(
    ([file, line, column, name]) => `\n    at ${name || "<anonymous>"} (${file}:${line}:${column})`,
  );
  return Error.prototype.toString.call(error) + lines.join("");
};

/** @type {(error: any) => Site[]} */
exports.sitesOf = (error) =>
  sitesOf.get(error) ??
  (latestPlainThrow && Object.is(latestPlainThrow.value, error) ? latestPlainThrow.sites : []);

/** Where the program was first told to stop. It may have run on a little. */
exports.takeStopSites = () => stoppedAt.splice(0);

/** The calls in progress. Those of Node's modules count towards the limit, which the program can lower too. */
function currentSites() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = MOST_CALLS_READ;
  const error = new Error();
  Error.stackTraceLimit = limit;
  return exports.sitesOf(error);
}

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

/** @type {(callback: any) => Site | undefined} */
exports.siteOfFunction = (callback) =>
  isOwn(callback?.fileName)
    ? undefined
    : [callback.fileName, callback.lineNumber, callback.columnNumber, String(callback.name)];
