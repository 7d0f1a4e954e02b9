// Built-ins that wait: `Array.fromAsync`, with the jobs that V8 takes, and those of `Atomics`.
"use strict";

const host = require("../host");
const { iteratorOf } = require("../loop/async-iteration");
const tasks = require("../loop/tasks");

/** @param {any} value */
function isConstructor(value) {
  try {
    return Boolean(Reflect.construct(Object, [], value));
  } catch {
    return false;
  }
}

/** @type {(Kind: any, values: any[], original: Function) => Promise<unknown>} */
exports.fromAsync = (Kind, [items, map, self], original) =>
  items === undefined || items === null || (map !== undefined && typeof map !== "function")
    ? original.call(Kind, items, map)
    : collect(isConstructor(Kind) ? Kind : Array, items, map?.bind(self));

/** Before Node 24, V8's own `await`s lose the stores of `AsyncLocalStorage`. @type {<T>(value: T) => T} */
function resumed(value) {
  tasks.enterOutside?.();
  return value;
}

/** @type {(Kind: any, items: any, map?: Function) => Promise<unknown>} */
async function collect(Kind, items, map) {
  const iterator = iteratorOf(items, -1);
  const length = iterator ? Infinity : Math.max(0, Math.trunc(items.length) || 0);
  const result = iterator ? new Kind() : new Kind(length);
  let count = 0;
  for (; count < length; count++) {
    // Unlike `for await`, V8 closes the iterator even if that is what has failed.
    try {
      const step = iterator ? resumed(await iterator.next()) : { value: resumed(await items[count]) };
      if (Object(step) !== step) throw new TypeError(`Iterator result ${String(step)} is not an object`);
      if (step.done) break;
      result[count] = map ? resumed(await map(step.value, count)) : step.value;
    } catch (error) {
      try {
        if (resumed(iterator)?.return) await iterator.return();
      } catch {
        // The first error counts.
      }
      throw error;
    }
  }
  result.length = count;
  return result;
}

/** No other thread can wake it, so it blocks for its whole time. @type {(self: unknown, values: any[], original: Function) => string} */
exports.wait = (_, [array, index, expected, timeout], original) => {
  const isShared =
    (array instanceof Int32Array || array instanceof BigInt64Array) &&
    array.buffer instanceof SharedArrayBuffer;
  if (!isShared || !(index in array)) return original(array, index, expected, timeout);
  const wanted = array instanceof Int32Array ? expected | 0 : BigInt.asIntN(64, expected);
  if (array[index] !== wanted) return "not-equal";
  if (!(+timeout < Infinity)) host.refuseWords("`Atomics.wait` with no timeout");
  host.busy(Math.max(0, timeout));
  return "timed-out";
};

exports.waitAsync = () => host.refuse("Atomics.waitAsync");

/** @type {(stack: unknown, values: unknown[], original: Function) => Promise<void>} */
exports.disposeAsync = (stack, _, original) => {
  host.differs("calls `disposeAsync`", "Node takes fewer promise jobs for that");
  return original.call(stack);
};
