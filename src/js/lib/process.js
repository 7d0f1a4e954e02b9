// `process`. Its ticks are here, and the rest of it is added when a program first asks for any.
"use strict";

const host = require("./host");
const tasks = require("./tasks");

const process = {
  /** @type {(callback: Function, ...values: unknown[]) => void} */
  nextTick(callback, ...values) {
    if (typeof callback !== "function") require("./errors").needFunction(callback, "callback");
    host.queueTick(tasks.add({ queue: "tick", callback, run: () => callback(...values) }));
  },

  // Until the program has used more than ticks, nothing can be listening.
  emit: () => false,

  [Symbol.toStringTag]: "process",
};

function complete() {
  delete process.emit;
  Object.setPrototypeOf(process, require("./events").prototype);
  require("./process-members")(process);
  return process;
}

const trap = new Proxy(
  {},
  {
    get: (_, name) => complete()[name],
    has: (_, name) => name in complete(),
    set: (_, name, value) => Reflect.set(complete(), name, value),
  },
);

module.exports = Object.setPrototypeOf(process, trap);
