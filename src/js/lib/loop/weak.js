// `WeakRef` and `FinalizationRegistry`. QuickJS frees an object as soon as nothing refers to it, and Node
// only in a later collection. So their targets are kept for a while, and always until the drain is over.
"use strict";

const host = require("../host");

const MOST_KEPT = 10_000;

const kept = new Set();
/** The number of the last callback of the loop's to have kept anything. */
let keeper = 0;

/** @type {<T>(target: T) => T} */
function keep(target) {
  if (host.callbacksBegun() !== keeper) {
    if (kept.size > MOST_KEPT) kept.clear();
    keeper = host.callbacksBegun();
  }
  kept.add(target);
  return target;
}

const { WeakRef: EngineRef, FinalizationRegistry: EngineRegistry } = host.engine;

const BUT = "it is left to chance when Node collects garbage";

exports.WeakRef = class WeakRef extends EngineRef {
  /** The target surely lives for as long as this callback runs. */
  #keptIn = host.callbacksBegun();

  /** @param {object} target */
  constructor(target) {
    super(target);
    keep(target);
  }

  deref() {
    if (host.callbacksBegun() !== this.#keptIn) host.differs("reads a `WeakRef` in a later callback", BUT);
    return keep(super.deref());
  }
};

exports.FinalizationRegistry = class FinalizationRegistry extends EngineRegistry {
  /** @type {(target: object, ...rest: unknown[]) => void} */
  register(target, ...rest) {
    super.register(target, ...rest);
    host.differs("uses a `FinalizationRegistry`", BUT);
    keep(target);
  }
};
