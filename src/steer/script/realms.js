// Finds each realm, since Jest, jsdom and some pools of Vitest run tests with a `Math` and a `Date` of their own.
"use strict";

const vm = require("vm");
const { wrap } = require("./hidden.js");

const { runInContext } = vm.Script.prototype;

/** @param {(global: any) => void} adapt */
module.exports = function inEachRealm(adapt) {
  /** @type {WeakSet<object>} */
  const seen = new WeakSet();
  /** @type {vm.Script | undefined} */
  let globalObject;
  /** @param {vm.Context} context */
  const enter = (context) => {
    if (!vm.isContext(context) || seen.has(context)) return;
    seen.add(context);
    adapt(runInContext.call((globalObject ??= new vm.Script("this")), context));
  };
  adapt(globalThis);
  wrap(vm, "createContext", (create, self, args) => {
    const context = Reflect.apply(create, self, args);
    enter(context);
    return context;
  });
  // `runInNewContext` makes its context by itself.
  wrap(vm.Script.prototype, "runInContext", (run, script, args) => {
    if (args[0] && typeof args[0] === "object") enter(args[0]);
    return Reflect.apply(run, script, args);
  });
};
