// ES modules: the main one, and the bridges between them and CommonJS.
"use strict";

const host = require("../host");
const modules = require("./commonjs");

const { queueMicrotask } = host.engine;

/** What each module that has been loaded imports. @type {Map<string, Set<string>>} */
const dependencies = (exports.dependencies = new Map());
/** The modules that are written as such. */
const written = new Set();
/** Those that `require` has loaded. */
exports.required = new Set();
/** The promise of the main module's end. @type {Promise<unknown> | undefined} */
let mainEnd;

/**
 * The engine says whether it is linking a module. If not, it has met an `import()` in code that was made from text.
 * @type {(from: string, specifier: string, isLinking?: boolean) => string}
 */
exports.resolveImport = (from, specifier, isLinking) => {
  if (isLinking === false)
    host.differs("imports a module from code that it has made", "Node takes longer for that");
  if (/^data:|^(\.|\/|file:).*[?#]/s.test(specifier))
    host.refuseWords("importing a `data:` URL, or one with a query");
  host.unresolvedImport = [from, specifier];
  const name = modules.resolve(from, specifier, true);
  host.unresolvedImport = undefined;
  if (isLinking) dependencies.get(from)?.add(name);
  if (isLinking && !dependencies.has(name)) dependencies.set(name, new Set());
  return name;
};

/** All that a module imports, at any remove, and itself. @param {string} name */
exports.graphOf = (name) => {
  const graph = new Set([name]);
  for (const each of graph) dependencies.get(each)?.forEach((other) => graph.add(other));
  return [...graph];
};

/** @param {string} name */
exports.isModule = (name) => written.has(name);

/** Whether it has yet to run to its end, or may have. @param {string} name */
exports.isRunning = (name) =>
  dependencies.has(host.mainName) &&
  (mainEnd === undefined || host.isPending(mainEnd)) &&
  exports.graphOf(name).some((each) => each === host.mainName || host.hasTopLevelAwait(each));

/** @param {string} what */
const nameJob = (exports.nameJob = (what) =>
  require("../loop/tasks").added && require("../trace/tracing").nameJob(what));

/** @type {(meta: object, file: string) => void} */
exports.describeModule = (meta, file) => {
  written.add(file);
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
 * @type {(name: string, type?: string) => [string, Function]}
 */
exports.wrapAsModule = (name, type) => {
  if (name.endsWith(".json") && type !== "json") {
    const code = host.profile.namesImportAttributes
      ? "ERR_IMPORT_ATTRIBUTE_MISSING"
      : "ERR_IMPORT_ASSERTION_TYPE_MISSING";
    const message = `Module "file://${name}" needs an import attribute of "type: json"`;
    throw require("../errors/errors").coded(TypeError, code, message);
  }
  const isBuiltIn = name.startsWith("node:");
  const [names, isDoubtful] = isBuiltIn ? [builtInNames(name), false] : host.exportNames(name);
  if (isDoubtful) {
    const but = "Node may find other exports in that file";
    host.differs(`imports the CommonJS file \`${name.split("/").pop()}\``, but, [name, 1, 1, "", undefined]);
  }
  const members = new Set(names);
  members.delete("default");
  const lines = [...members].map((member, i) => {
    const quoted = JSON.stringify(member);
    return `const v${i} = all?.[${quoted}]; export { v${i} as ${quoted} };`;
  });
  if (host.profile.exportsModuleExports && !isBuiltIn && !name.endsWith(".json"))
    lines.push('export { all as "module.exports" };');
  return [
    `const all = import.meta.exports(); export default all; ${lines.join(" ")}`,
    () => modules.load(name),
  ];
};

/** What `require` gives for a module that has run. @type {(file: string, namespace: any) => unknown} */
function exportsOf(file, namespace) {
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace) || "__esModule" in namespace) return namespace;
  const from = `from ${JSON.stringify(file)};`;
  const text = `export * ${from} export { default } ${from} export const __esModule = true;`;
  return host.evaluateModule(`${file}?exports`, text)[1];
}

/** @param {string} file */
exports.requireModule = (file) => {
  const { coded } = require("../errors/errors");
  if (!host.profile.requiresModules)
    throw coded(Error, "ERR_REQUIRE_ESM", `require() of ES Module ${file} not supported.`);
  const [name, text] = [`${file}?require`, `export * as all from ${JSON.stringify(file)};`];
  host.linkModule(name, text);
  exports.graphOf(file).forEach((/** @type {string} */ each) => exports.required.add(each));
  if (exports.graphOf(file).some((/** @type {string} */ each) => host.hasTopLevelAwait(each))) {
    const message = "require() cannot be used on an ESM graph with top-level await.";
    throw coded(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
  }
  const [promise, bridge] = host.evaluateModule(name, text);
  const [state, result] = host.inspectPromise(promise);
  if (state !== "rejected") return exportsOf(file, bridge.all);
  promise.catch(() => {});
  throw result;
};

/** @type {(name: string, text: string) => void} */
exports.runMain = (name, text) => {
  if (!host.profile.hasModelledApi)
    host.differs("is an ES module", "Node 10 has none", [name, 1, 1, "", undefined]);
  dependencies.set(name, new Set());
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
    [mainEnd, host.hasMainRun] = [promise, true];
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
