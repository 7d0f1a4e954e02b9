// `import()`. Node's loader is made of async functions, so it takes a certain number of promise jobs before the
// module runs, and after. Up to Node 20 it also reads each file on the thread pool.
"use strict";

const host = require("../host");
const stack = require("../errors/stack");
const imports = require("./imports");

const { OwnPromise, queueMicrotask, then } = host.engine;
const JOBS = host.profile.jobsOfImport;

/** The modules that an `import()` has begun to load, and that have not finished. @type {Set<string>} */
const loading = new Set();

/** @type {(jobs: number, next: () => void) => void} */
function after(jobs, next) {
  if (jobs === 0) return next();
  queueMicrotask(() => {
    imports.nameJob("Node's loader working on an `import()`");
    after(jobs - 1, next);
  });
}

/**
 * The longest chain of imports from a new module, or nothing if its graph is no tree, where Node's timing is not known.
 * @type {(name: string, known: Set<string>, visited?: Set<string>) => number}
 */
function depthOf(name, known, visited = new Set()) {
  const others = [...(imports.dependencies.get(name) ?? [])];
  if (others.length === 0) return 0;
  if (known.has(name) || visited.has(name)) return NaN;
  visited.add(name);
  return 1 + Math.max(...others.map((other) => depthOf(other, known, visited)));
}

/** @param {string} what */
const differs = (what) =>
  host.differs(`imports ${what} with \`import()\``, "evloop does not know how long Node takes for that");

/** @type {(from: string, specifier: unknown, options: any, resolve: Function, reject: (error: unknown) => void) => void} */
function load(from, specifier, options, resolve, reject) {
  const known = new Set(imports.dependencies.keys());
  const bridge = `${from}?import`;
  let name, text;
  try {
    name = imports.resolveImport(from, `${specifier}`);
    const attributes = (options?.with ?? options?.assert)?.type === "json" ? ' with { type: "json" }' : "";
    text = `export * as all from ${JSON.stringify(name)}${attributes};`;
    host.linkModule(bridge, text);
  } catch (error) {
    for (const each of imports.dependencies.keys()) if (!known.has(each)) imports.dependencies.delete(each);
    if (name !== undefined || !host.profile.readsModulesAtOnce) differs("a module that cannot be loaded");
    return after(JOBS.notFound, () => reject(error));
  }
  const graph = imports.graphOf(name);
  const depth = known.has(name) ? 0 : depthOf(name, known);
  if (!host.profile.readsModulesAtOnce) differs("a module");
  else if (Number.isNaN(depth)) differs("a module whose imports are shared or form a cycle");
  else if (graph.some((each) => imports.required.has(each))) differs("a module that `require` has loaded");
  else if (graph.some((each) => loading.has(each) || imports.isRunning(each)))
    differs("a module that is still loading");
  graph.forEach((each) => known.has(each) || loading.add(each));

  const jobs = known.has(name) ? JOBS.known : depth ? JOBS.withImports + JOBS.perLevel * depth : JOBS.alone;
  const site = stack.callerSite();
  const evaluate = () => {
    imports.nameJob("the body of an imported module");
    const [promise, { all }] = host.evaluateModule(bridge, text);
    /** @type {(settle: () => void) => void} */
    const finish = (settle) => {
      imports.nameJob("Node noting the module's end");
      after(JOBS.afterBody - 1, () => {
        graph.forEach((each) => known.has(each) || loading.delete(each));
        settle();
      });
    };
    const fail = (/** @type {unknown} */ error) => {
      if (graph.some((each) => !imports.isModule(each)))
        host.differs("imports CommonJS that fails", "Node may take one promise job less for that", site);
      finish(() => reject(error));
    };
    const succeed = () => {
      if ("then" in all)
        host.differs("imports a module that exports `then`", "Node calls that several times", site);
      finish(() => resolve(all));
    };
    then.call(promise, succeed, fail);
  };
  if (host.profile.readsModulesAtOnce || known.has(name) || name.startsWith("node:")) after(jobs, evaluate);
  else require("../fs/fs").readFile(name, () => after(jobs, evaluate));
}

/** @type {(specifier: unknown, options?: unknown) => Promise<unknown>} */
exports.import = (specifier, options) =>
  new OwnPromise((/** @type {Function} */ resolve, /** @type {any} */ reject) => {
    if (!host.profile.hasModelledApi) throw new Error("Not supported");
    load(stack.innermostSite()?.[0] ?? host.mainName ?? "<eval>", specifier, options, resolve, reject);
  });
