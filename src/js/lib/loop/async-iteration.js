// What `for await` and `yield*` do with their iterators, as the specification has it. Instrumented files call this.
"use strict";

const host = require("../host");
const awaits = require("./awaits");

const { OwnPromise, resolve, reject, then } = host.engine;
const { instrumentation } = host;

/** @param {unknown} result */
function checkResult(result) {
  if (Object(result) !== result) throw new TypeError(`Iterator result ${String(result)} is not an object`);
}

/** @param {any} iterator */
function closeQuietly(iterator) {
  try {
    iterator.return?.();
  } catch {
    // The error that it is closed for comes first.
  }
}

/**
 * The specification's `CreateAsyncFromSyncIterator`.
 * @type {(iterator: any, offset: number) => Record<string, Function>}
 */
function fromSync(iterator, offset) {
  /** @type {(call: () => IteratorResult<unknown>, closes: boolean) => Promise<unknown>} */
  const continuing = (call, closes) => {
    try {
      const result = call();
      checkResult(result);
      const { done, value } = result;
      const unwrap = (/** @type {unknown} */ item) => {
        awaits.onUnwrapping(offset);
        return { value: item, done: Boolean(done) };
      };
      const passOn = (/** @type {unknown} */ error) => {
        awaits.onUnwrapping(offset);
        if (closes && !done && host.profile.closesIteratorOnRejection) closeQuietly(iterator);
        throw error;
      };
      return then.call(resolve.call(OwnPromise, value), unwrap, passOn);
    } catch (error) {
      return reject.call(OwnPromise, error);
    }
  };
  const { next } = iterator;
  return {
    next: (/** @type {unknown[]} */ ...values) => continuing(() => next.apply(iterator, values), true),
    return: (/** @type {unknown[]} */ ...values) =>
      iterator.return
        ? continuing(() => iterator.return(...values), false)
        : resolve.call(OwnPromise, { value: values[0], done: true }),
    throw: (/** @type {unknown} */ error) =>
      continuing(() => {
        if (iterator.throw) return iterator.throw(error);
        if (!host.profile.closesIteratorOnRejection) throw error;
        iterator.return?.();
        throw new TypeError("The iterator does not provide a 'throw' method");
      }, true),
  };
}

/** Gives nothing if the engine is to complain of it. @type {(iterable: any, offset: number) => any} */
function iteratorOf(iterable, offset) {
  const own = iterable?.[Symbol.asyncIterator];
  const make = own ?? iterable?.[Symbol.iterator];
  if (typeof make !== "function") return undefined;
  const made = make.call(iterable);
  checkResult(made);
  return own ? made : fromSync(made, offset);
}

/** @type {(iterator: any, method: any, offset: number) => unknown} */
const awaiting = (iterator, method, offset) =>
  typeof method === "function"
    ? (/** @type {unknown[]} */ ...values) => instrumentation.wait(method.apply(iterator, values), offset)
    : method;

/** A return from within `yield*` is thrown as one of these. Each has its value. @type {WeakMap<any, unknown>} */
const returns = new WeakMap();

/** One run of a `for await` loop. `js/syntax/for_await.rs` writes the calls. */
class Loop {
  #offset;
  #iterator;
  /** What the latest call of `next` has given. */
  #step;
  #isLeftEarly = false;
  #closing;

  /** @param {number} offset */
  constructor(offset) {
    this.#offset = offset;
  }

  /** @param {unknown} iterable */
  over(iterable) {
    const iterator = (this.#iterator = iteratorOf(iterable, this.#offset));
    if (iterator === undefined) return iterable;
    const { next } = iterator;
    const forEngine = {
      next: () => {
        this.#step = undefined;
        return (this.#step = instrumentation.wait(awaits.promiseFor(next.call(iterator)), this.#offset));
      },
    };
    // The engine asks for this even when it is `next` that has failed.
    const get = () => {
      const [state, result] = this.#step ? host.inspectPromise(this.#step) : [];
      this.#isLeftEarly = state === "fulfilled" && Object(result) === result;
    };
    Object.defineProperty(forEngine, "return", { get });
    return { [Symbol.asyncIterator]: () => forEngine };
  }

  /** Tells whether there is something to wait for. @param {unknown} [thrown] */
  close(thrown) {
    if (returns.has(thrown)) return false;
    const method = this.#isLeftEarly ? this.#iterator.return : undefined;
    this.#isLeftEarly = false;
    if (method === undefined || method === null) return false;
    this.#closing = Reflect.apply(method, this.#iterator, []);
    return true;
  }

  closing() {
    return instrumentation.wait(this.#closing, this.#offset);
  }

  /** @param {unknown} result */
  check(result) {
    checkResult(result);
  }

  /** @param {unknown} error */
  again(error) {
    require("../errors/stack").keepSites(error);
    return error;
  }
}

exports.iteratorOf = iteratorOf;

/** @param {number} offset */
exports.loop = (offset) => {
  if (!host.profile.hasModelledApi)
    host.differs("uses `for await`", "Node 10 takes other promise jobs for that");
  return new Loop(offset);
};

/** The engine is about to ask this result whether it is done. @param {any} result */
function returnIfDone(result) {
  const done = Object(result) === result && Object.getOwnPropertyDescriptor(result, "done");
  if (!done || !done.value) return;
  const get = () => {
    Object.defineProperty(result, "done", done);
    returns.set((instrumentation.latestReturn = {}), result.value);
    throw instrumentation.latestReturn;
  };
  if (!Reflect.defineProperty(result, "done", { get }))
    host.differs("returns a frozen result through `yield*`", "Node takes one promise job less for that");
}

/** @param {unknown} caught */
exports.passReturn = (caught) => {
  if (returns.has(caught)) throw caught;
};

/** The value for the result that a generator is about to give. @type {unknown} */
let returned;
const hooks = {
  fulfilled(/** @type {Promise<unknown>} */ promise) {
    if (returned !== undefined) host.inspectPromise(promise)[1].value = returned;
    returned = undefined;
  },
};

/** The generator ends right after this, with no value of its own. @param {unknown} caught */
exports.endReturn = (caught) => {
  if (!returns.has(caught)) {
    require("../errors/stack").keepSites(caught);
    throw caught;
  }
  [returned, instrumentation.latestReturn] = [returns.get(caught), undefined];
  if (returned !== undefined) require("./promise-hooks").add(hooks);
};

/** @type {(iterable: any, offset: number) => unknown} */
exports.delegate = (iterable, offset) => {
  host.hasDelegated = true;
  if (!host.profile.delegatesWithoutAwait)
    host.differs(
      "uses `yield*` in an async generator",
      "this Node takes one more promise job for each value",
    );
  const iterator = iteratorOf(iterable, offset);
  if (iterator === undefined) return iterable;
  return {
    [Symbol.asyncIterator]: () => ({
      next: awaiting(iterator, iterator.next, offset),
      get return() {
        const method = iterator.return;
        if (method === undefined || method === null) return undefined;
        return (/** @type {unknown} */ value) => {
          const promise = awaits.promiseFor(Reflect.apply(method, iterator, [value]));
          awaits.beforeResuming(promise, returnIfDone);
          return instrumentation.wait(promise, offset);
        };
      },
      get throw() {
        return awaiting(iterator, iterator.throw, offset);
      },
    }),
  };
};
