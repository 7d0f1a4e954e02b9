// Hides from other hooks the promises that V8 makes only because a trace has a hook on.
//
// An `await` has a promise for its job only while some hook wants one, and so has a promise that follows another. Before
// Node 24, `AsyncLocalStorage` would take those for resources, and so give other stores than in a plain run.
"use strict";

const { promiseHooks } = require("v8");
const { wrap } = require("../hidden.js");

/** Each with the promise that its job would have had, if any. @type {WeakMap<object, object | undefined>} */
const throwaways = new WeakMap();
let otherHooks = 0;

/** `follower` is the promise that the running job makes follow `parent`. @type {(promise: object, parent: object, isOfThen: boolean, follower?: object) => void} */
function noteChild(promise, parent, isOfThen, follower) {
  throwaways.delete(parent);
  if (otherHooks === 0 && (!isOfThen || follower)) throwaways.set(promise, follower);
}

/** @type {(hook?: (promise: object) => void) => typeof hook} */
const sparing = (hook) =>
  hook &&
  ((promise) => {
    const own = throwaways.has(promise) ? throwaways.get(promise) : promise;
    if (own) hook(own);
  });

function hideThrowaways() {
  wrap(promiseHooks, "createHook", (create, self, [hooks = {}]) => {
    const stop = create.call(self, { ...hooks, before: sparing(hooks.before), after: sparing(hooks.after) });
    let isOn = ++otherHooks > 0;
    return () => {
      [otherHooks, isOn] = [otherHooks - Number(isOn), false];
      stop();
    };
  });
}

module.exports = { hideThrowaways, noteChild };
