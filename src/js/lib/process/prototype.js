// Makes `process` an emitter, and adds the members that are refused.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const EventEmitter = require("../events/events");

/** @type {(prototype: object, process: object) => void} */
module.exports = (prototype, process) => {
  Object.setPrototypeOf(prototype, EventEmitter.prototype);
  Object.defineProperty(prototype, "constructor", { value: function process() {}, writable: true });
  prototype.constructor.prototype = prototype;
  EventEmitter.prototype.on.call(process, "newListener", (/** @type {unknown} */ event) => {
    // No signal or message ever comes, so their listeners only wait. Node throws for these two signals.
    if (/^(SIGKILL|SIGSTOP|multipleResolves)$/.test(String(event))) {
      host.refuseWords(`the event \`${String(event)}\` of \`process\``);
    }
  });
  errors.withRefusedValues(prototype, "process.", "arch debugPort mainModule ppid sourceMapsEnabled");
  errors.withRefusals(
    prototype,
    "process.",
    `abort binding chdir cpuUsage getActiveResourcesInfo kill memoryUsage resourceUsage umask _tickCallback
     _getActiveHandles _getActiveRequests setUncaughtExceptionCaptureCallback stdin
     addUncaughtExceptionCaptureCallback allowedNodeEnvironmentFlags availableMemory config constrainedMemory
     dlopen execve features finalization getegid geteuid getgid getgroups getuid initgroups loadEnvFile
     hasUncaughtExceptionCaptureCallback moduleLoadList openStdin reallyExit ref report setegid seteuid setgid
     setgroups setSourceMapsEnabled setuid threadCpuUsage unref`,
  );
};
