// Stack traces in V8's form, and the places in the program's own files that they name.
"use strict";

/** @typedef {[file: string, line: number, column: number, name: string]} Site */

/** @type {WeakMap<object, Site[]>} */
const sitesOf = new WeakMap();

/** @param {string | null | undefined} file */
const isOwn = (file) => !file || file.startsWith("evloop:") || file.startsWith("node:");

/** @type {(error: any, calls: any[]) => string} */
exports.prepare = (error, calls) => {
  /** @type {Site[]} */
  const sites = calls
    .filter((call) => !isOwn(call.getFileName()))
    .map((call) => [
      call.getFileName(),
      Math.max(1, call.getLineNumber()),
      Math.max(1, call.getColumnNumber()),
      call.getFunctionName() ?? "",
    ]);
  sitesOf.set(error, sites);
  const lines = sites.map(
    ([file, line, column, name]) => `\n    at ${name || "<anonymous>"} (${file}:${line}:${column})`,
  );
  return Error.prototype.toString.call(error) + lines.join("");
};

/** @type {(error: any) => Site[]} */
exports.sitesOf = (error) => sitesOf.get(error) ?? [];

/** The innermost call in the program, outside its packages if there is one. */
exports.callerSite = () => {
  const sites = exports.sitesOf(new Error());
  return sites.find(([file]) => !file.includes("/node_modules/")) ?? sites[0];
};

/** @type {(callback: any) => Site | undefined} */
exports.siteOfFunction = (callback) =>
  isOwn(callback?.fileName)
    ? undefined
    : [callback.fileName, callback.lineNumber, callback.columnNumber, String(callback.name)];
