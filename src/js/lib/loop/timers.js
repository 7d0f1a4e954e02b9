// The handles of timers and immediates. Their state, and the functions that make them, are in Rust.
"use strict";

const host = require("../host");

class Timeout {
  ref() {
    host.setRef(this, true);
    return this;
  }

  unref() {
    host.setRef(this, false);
    return this;
  }

  hasRef() {
    return host.hasRef(this);
  }

  refresh() {
    if (host.refreshTimer(this) && require("./tasks").bindToContext)
      host.differs("refreshes a timer that has fired", "Node then gives it the stores of that call");
    return this;
  }

  close() {
    host.clearTimeout(this);
    return this;
  }

  [Symbol.dispose]() {
    host.clearTimeout(this);
  }

  [Symbol.toPrimitive]() {
    host.differs("asks for the number of a timer", "Node counts other things along with timers");
    return host.numberOfTimer(this);
  }
}

for (const name of "_called _destroyed _idleStart _idleTimeout _onTimeout _repeat".split(" "))
  host.differsOnReading(Timeout.prototype, name, "reads a field of a `Timeout`", "only Node's have it");

class Immediate {
  [Symbol.dispose]() {
    host.clearImmediate(this);
  }
}
for (const name of ["ref", "unref", "hasRef"]) {
  Object.defineProperty(Immediate.prototype, name, Object.getOwnPropertyDescriptor(Timeout.prototype, name));
}

host.addTimers(host, Timeout.prototype, Immediate.prototype);
const { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate } = host;

module.exports = {
  setTimeout,
  setInterval,
  setImmediate,
  clearTimeout,
  clearInterval,
  clearImmediate,
  get promises() {
    return require("./timer-promises");
  },
};

for (const name of ["setTimeout", "setImmediate"]) {
  const get = () => require("./timer-promises")[name];
  Object.defineProperty(module.exports[name], Symbol.for("nodejs.util.promisify.custom"), { get });
}
