// All of `process` but its ticks.
"use strict";

const host = require("./host");
const errors = require("./errors");

/** The releases that each profile was recorded on. */
const VERSIONS = { 10: "10.22.0", 18: "18.16.0", 20: "20.20.0", 22: "22.22.0", 24: "24.16.0", 26: "26.10.0" };

/** @type {(name: string, print: (data: any) => void, fd: number) => object} */
function outputStream(name, print, fd) {
  const stream = Object.assign(new (require("./events"))(), {
    fd,
    writable: true,
    destroyed: false,
    writableEnded: false,
    writableLength: 0,
    writableNeedDrain: false,
    /** @type {(data: unknown, ...rest: unknown[]) => boolean} */
    write(data, ...rest) {
      if (typeof data !== "string" && !(data instanceof Uint8Array)) {
        throw errors.invalidType(
          "chunk",
          "of type string or an instance of Buffer, TypedArray, or DataView",
          data,
        );
      }
      print(
        typeof data === "string" && typeof rest[0] === "string"
          ? Buffer.from(data, /** @type {any} */ (rest[0]))
          : data,
      );
      const callback = rest.find((each) => typeof each === "function");
      if (callback) require("./process").nextTick(callback, null);
      return true;
    },
  });
  return errors.withRefusals(
    stream,
    `process.${name}.`,
    "destroy destroySoon pipe setDefaultEncoding end cork uncork clearLine cursorTo moveCursor",
  );
}

/** @param {[number, number]} [earlier] */
function hrtime(earlier = [0, 0]) {
  const nanoseconds = Math.round(host.now() * 1e6) - (earlier[0] * 1e9 + earlier[1]);
  return [Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(host.now() * 1e6));

/** @param {any} code */
function setExitCode(code) {
  if (code === undefined || code === null) return host.setExitCode(undefined);
  if (!Number.isInteger(Number(code)) || code === "")
    throw errors.invalidType("code", "of type number", code);
  host.setExitCode(Number(code) | 0);
}

/** @param {any} process */
module.exports = (process) => {
  const { env, cwd, execPath, pid, arguments: rest } = host.surroundings();
  Object.assign(process, {
    env,
    pid,
    execPath,
    hrtime,
    argv: [execPath, ...(host.isSnippet ? [] : [host.mainName]), ...rest],
    execArgv: [],
    title: "node",
    argv0: "node",
    getBuiltinModule(/** @type {string} */ name) {
      const modules = require("./modules");
      return modules.isBuiltin(name) ? modules.load(modules.resolve("", name, false)) : undefined;
    },
    platform: "linux",
    version: `v${VERSIONS[host.profile]}`,
    versions: { node: VERSIONS[host.profile] },
    release: { name: "node" },
    cwd: () => cwd,
    uptime: () => host.now() / 1000,
    stdout: outputStream(
      "stdout",
      (data) => (typeof data === "string" ? host.print(data) : host.printBytes(data)),
      1,
    ),
    stderr: outputStream(
      "stderr",
      (data) => host.printError(typeof data === "string" ? data : host.decodeUtf8(data)),
      2,
    ),

    /** @param {unknown} [code] */
    exit(code) {
      if (code !== undefined) setExitCode(code);
      host.exit();
    },

    /** @type {(warning: string | Error, kind?: any) => void} */
    emitWarning(warning, kind) {
      const { type: name = "Warning", code } = typeof kind === "string" ? { type: kind } : (kind ?? {});
      const error =
        warning instanceof Error ? warning : Object.assign(new Error(warning), { name }, code && { code });
      process.nextTick(() => {
        host.printError(`${error.name}: ${error.message}\n`);
        process.emit("warning", error);
      });
    },
  });
  Object.defineProperty(process, "exitCode", { get: host.exitCode, set: setExitCode, enumerable: true });
  errors.withRefusedValues(process, "process.", "arch debugPort mainModule ppid sourceMapsEnabled");
  process.on("newListener", (/** @type {unknown} */ event) => {
    if (/^(SIG[A-Z0-9]+|message|disconnect|multipleResolves)$/.test(String(event))) {
      host.refuseWords(`the event \`${String(event)}\` of \`process\``);
    }
  });
  errors.withRefusals(
    process,
    "process.",
    `abort binding chdir cpuUsage getActiveResourcesInfo kill memoryUsage resourceUsage umask _tickCallback
     _getActiveHandles _getActiveRequests setUncaughtExceptionCaptureCallback stdin
     addUncaughtExceptionCaptureCallback allowedNodeEnvironmentFlags availableMemory config constrainedMemory
     dlopen execve features finalization getegid geteuid getgid getgroups getuid initgroups loadEnvFile
     hasUncaughtExceptionCaptureCallback moduleLoadList openStdin reallyExit ref report setegid seteuid setgid
     setgroups setSourceMapsEnabled setuid threadCpuUsage unref`,
  );
};
