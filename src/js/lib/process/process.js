// `process`. Its members are all here from the start, but what they need is loaded on first use.
"use strict";

const host = require("../host");

/** The releases that each profile was recorded on. */
const VERSIONS = { 10: "10.22.0", 18: "18.16.0", 20: "20.20.0", 22: "22.22.0", 24: "24.16.0", 26: "26.10.0" };

const { execPath, pid, arguments: rest } = host.surroundings();
const calls = () => require("./calls");

/** @param {[number, number]} [earlier] */
const hrtime = (earlier) => calls().hrtime(earlier);
hrtime.bigint = () => BigInt(Math.round(host.now() * 1e6));

/** It holds only strings, and is read when it is first used. In Node it is no proxy, so `util.types` is told of it. */
function environment() {
  /** @type {ProxyHandler<object>} */
  const traps = new Proxy(
    {},
    {
      get(_, trap) {
        Object.assign(variables, host.variables());
        Object.setPrototypeOf(handler, calls().environmentTraps);
        return handler[trap];
      },
    },
  );
  const [variables, handler] = [{}, Object.create(traps)];
  return (host.environment = new Proxy(variables, handler));
}

const process = {
  title: "node",
  version: `v${VERSIONS[host.profile.major]}`,
  versions: { node: VERSIONS[host.profile.major] },
  platform: "linux",
  release: { name: "node" },
  pid,
  execPath,
  argv0: "node",
  argv: [execPath, ...(host.isSnippet ? [] : [host.mainName]), ...rest],
  execArgv: [],
  env: environment(),
  hrtime,
  cwd: () => host.cwd(),
  uptime: () => host.now() / 1000,
  exit: (/** @type {unknown[]} */ ...values) => calls().exit(...values),
  emitWarning: (/** @type {[string, any?, any?]} */ ...values) => calls().emitWarning(...values),
  getBuiltinModule: (/** @type {string} */ name) => calls().getBuiltinModule(name),
  nextTick: host.nextTick,

  get exitCode() {
    return host.exitCode();
  },
  set exitCode(code) {
    calls().setExitCode(code);
  },
  get stdout() {
    return require("../console/stdio").stdout;
  },
  get stderr() {
    return require("../console/stdio").stderr;
  },
};
Object.defineProperty(process, Symbol.toStringTag, { value: "process", writable: true });
host.abridged.set(process.versions, "process.versions").set(process.release, "process.release");

/** What `process` inherits. Until some of that is wanted, a proxy stands in for `EventEmitter.prototype`. */
const prototype = Object.create(
  new Proxy(
    {},
    {
      get: (_, name, receiver) => Reflect.get(complete(), name, receiver),
      set: (_, name, value, receiver) => Reflect.set(complete(), name, value, receiver),
      has: (_, name) => name in complete(),
      getPrototypeOf: () => Object.getPrototypeOf(complete()),
    },
  ),
);
let isComplete = false;

function complete() {
  if (!isComplete) require("./prototype")(prototype, process);
  isComplete = true;
  return prototype;
}

module.exports = Object.setPrototypeOf(process, prototype);
