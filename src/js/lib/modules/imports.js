// ES modules: the main one, and the bridges between them and CommonJS.
"use strict";

const host = require("../host");
const modules = require("./commonjs");

const { queueMicrotask } = host.engine;

/** @type {(from: string, specifier: string) => string} */
exports.resolveImport = (from, specifier) => {
  host.unresolvedImport = [from, specifier];
  const name = modules.resolve(from, specifier, true);
  host.unresolvedImport = undefined;
  return name;
};

/** @type {(meta: object, file: string) => void} */
exports.describeModule = (meta, file) => {
  const url = (/** @type {string} */ path) => (path.startsWith("node:") ? path : `file://${encodeURI(path)}`);
  const resolve = (/** @type {string} */ specifier) => url(exports.resolveImport(file, specifier));
  Object.assign(meta, { url: url(file), resolve });
  if (host.profile.metaHasFilename) Object.assign(meta, { filename: file, dirname: modules.folderOf(file) });
  if (host.profile.metaHasMain) Object.assign(meta, { main: file === host.mainName });
};

/** @param {string} name */
function builtInNames(name) {
  const { refusingGetters } = require("../errors/errors");
  const loaded = modules.load(name);
  // Asking for `on` completes the prototype of `process`, which has the members that are refused.
  const owners = name === "node:process" && loaded.on ? [loaded, Object.getPrototypeOf(loaded)] : [loaded];
  const namesOf = (/** @type {object} */ owner) =>
    Object.getOwnPropertyNames(owner).filter(
      (member) =>
        !["prototype", "arguments", "caller"].includes(member) &&
        !refusingGetters.has(Object.getOwnPropertyDescriptor(owner, member).get),
    );
  return [...owners.flatMap(namesOf), ...(owners.length > 1 ? ["on", "once"] : [])];
}

/**
 * Gives the text of a module that exports what a CommonJS or built-in one does, and the function that
 * the text calls to load it. So a file runs in its place among the imports.
 * @param {string} name
 */
exports.wrapAsModule = (name) => {
  const members = new Set(name.startsWith("node:") ? builtInNames(name) : host.exportNames(name));
  members.delete("default");
  const lines = [...members].map((member, i) => {
    const quoted = JSON.stringify(member);
    return `const v${i} = all?.[${quoted}]; export { v${i} as ${quoted} };`;
  });
  return [
    `const all = import.meta.exports(); export default all; ${lines.join(" ")}`,
    () => modules.load(name),
  ];
};

/** @param {string} file */
exports.requireModule = (file) => {
  const { coded } = require("../errors/errors");
  if (!host.profile.requiresModules)
    throw coded(Error, "ERR_REQUIRE_ESM", `require() of ES Module ${file} not supported.`);
  const [promise, bridge] = host.evaluateModule(
    `${file}?require`,
    `export * as all from ${JSON.stringify(file)};`,
  );
  const [state, result] = host.inspectPromise(promise);
  if (state === "fulfilled") return bridge.all;
  promise.catch(() => {});
  if (state === "rejected") throw result;
  throw coded(
    Error,
    "ERR_REQUIRE_ASYNC_MODULE",
    "require() cannot be used on an ESM graph with top-level await.",
  );
};

/** @type {(name: string, text: string) => void} */
exports.runMain = (name, text) => {
  const nameJob = (/** @type {string} */ what) =>
    require("../loop/tasks").added && require("../trace/tracing").nameJob(what);
  /** @type {(error: unknown, jobs: number) => void} */
  const throwAfter = (error, jobs) =>
    queueMicrotask(() => {
      nameJob("Node passing on the module's error");
      if (jobs <= 1) throw error;
      throwAfter(error, jobs - 1);
    });
  const evaluate = () => {
    nameJob("the module's body");
    const [promise] = host.evaluateModule(name, text);
    const settle = () => {
      nameJob("Node noting the module's end");
      return host.settleModule();
    };
    promise.then(settle, (/** @type {unknown} */ error) => throwAfter(error, settle() - 1));
  };
  const start = () => queueMicrotask(evaluate);
  if (
    host.startModule(
      require("../loop/tasks").add({ queue: "import", words: "Node reading the module", run: start }),
    )
  )
    start();
};
