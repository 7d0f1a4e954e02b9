"use strict";
// EventTarget and its events. As in Node there is no tree, so nothing bubbles.

const host = require("../host");
const errors = require("../errors/errors");

/** @typedef {{ callback: any, capture: boolean, once: boolean, removed: boolean }} Registration */

/** @type {(event: Event) => { target: EventTarget | null, dispatching: boolean, halted: boolean, [field: string]: any }} */
let stateOf;
/** @type {(target: EventTarget, type: string) => Registration[]} */
let registrationsOf;

class Event {
  static NONE = 0;
  static CAPTURING_PHASE = 1;
  static AT_TARGET = 2;
  static BUBBLING_PHASE = 3;

  #state;

  static {
    stateOf = (event) => event.#state;
    const fields = "type bubbles cancelable composed defaultPrevented cancelBubble isTrusted target";
    for (const field of fields.split(" ")) {
      Object.defineProperty(this.prototype, field, {
        configurable: true,
        enumerable: true,
        get() {
          return this.#state[field];
        },
      });
    }
  }

  /**
   * @param {string} type
   * @param {{ bubbles?: boolean, cancelable?: boolean, composed?: boolean }} [options]
   */
  constructor(type, options) {
    if (arguments.length === 0)
      throw errors.coded(TypeError, "ERR_MISSING_ARGS", 'The "type" argument must be specified');
    this.#state = {
      type: `${type}`,
      bubbles: Boolean(options?.bubbles),
      cancelable: Boolean(options?.cancelable),
      composed: Boolean(options?.composed),
      defaultPrevented: false,
      cancelBubble: false,
      isTrusted: false,
      target: null,
      timeStamp: undefined,
      dispatching: false,
      halted: false,
    };
  }

  /** Taken when it is first asked for, since reading the clock makes a search incomplete. */
  get timeStamp() {
    return (this.#state.timeStamp ??= require("../loop/clock").performance.now());
  }

  get currentTarget() {
    return this.#state.dispatching || !host.profile.clearsCurrentTarget ? this.#state.target : null;
  }

  get eventPhase() {
    return this.#state.dispatching ? Event.AT_TARGET : Event.NONE;
  }

  composedPath() {
    return this.#state.dispatching ? [this.#state.target] : [];
  }

  preventDefault() {
    this.#state.defaultPrevented = this.#state.cancelable;
  }

  stopPropagation() {
    this.#state.cancelBubble = true;
  }

  stopImmediatePropagation() {
    this.#state.cancelBubble = this.#state.halted = true;
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    const { type, defaultPrevented, cancelable, timeStamp } = /** @type {any} */ (this);
    return `${this.constructor.name} ${inspect({ type, defaultPrevented, cancelable, timeStamp }, options)}`;
  }
}

class CustomEvent extends Event {
  #detail;

  /**
   * @param {string} type
   * @param {{ detail?: unknown, cancelable?: boolean }} [options]
   */
  constructor(type, options) {
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

/**
 * A listener's failure is an uncaught exception, but only after the other listeners have run.
 * @type {(error: unknown) => void}
 */
function throwLater(error) {
  const rethrow = () => {
    throw error;
  };
  require("../process/process").nextTick(
    require("../loop/tasks").titled("throwing a listener's error", rethrow),
  );
}

/** @type {(options: any) => boolean} */
const capturesIn = (options) => Boolean(typeof options === "boolean" ? options : options?.capture);

class EventTarget {
  #registrations = new Map();

  static {
    registrationsOf = (target, type) => target.#registrations.get(`${type}`) ?? [];
  }

  #find(type, callback, capture) {
    return registrationsOf(this, type).findIndex(
      (one) => one.callback === callback && one.capture === capture,
    );
  }

  /** @type {(type: string, callback: Function | object, options?: boolean | object) => void} */
  addEventListener(type, callback, options) {
    if (callback === undefined || callback === null) return;
    if (Object(callback) !== callback)
      throw errors.invalidType("listener", "an instance of EventListener", callback);
    const capture = capturesIn(options);
    if (options?.signal?.aborted || this.#find(type, callback, capture) >= 0) return;
    options?.signal?.addEventListener("abort", () => this.removeEventListener(type, callback, capture), {
      once: true,
    });
    const list = registrationsOf(this, type);
    list.push({ callback, capture, once: Boolean(options?.once), removed: false });
    this.#registrations.set(`${type}`, list);
  }

  /** @type {(type: string, callback: Function | object, options?: boolean | object) => void} */
  removeEventListener(type, callback, options) {
    const at = this.#find(type, callback, capturesIn(options));
    if (at >= 0) registrationsOf(this, type).splice(at, 1)[0].removed = true;
  }

  /** @type {(event: Event) => boolean} */
  dispatchEvent(event) {
    if (!(event instanceof Event)) throw errors.invalidType("event", "an instance of Event", event);
    const state = stateOf(event);
    if (state.dispatching) {
      throw errors.coded(
        Error,
        "ERR_EVENT_RECURSION",
        `The event "${stateOf(event).type}" is already being dispatched`,
      );
    }
    Object.assign(state, { target: this, dispatching: true });
    for (const { callback, capture, once, removed } of registrationsOf(this, stateOf(event).type).slice()) {
      if (state.halted) break;
      if (removed) continue;
      if (once) this.removeEventListener(stateOf(event).type, callback, capture);
      host.tracer?.noteDispatch(state.type, callback);
      try {
        const result =
          typeof callback === "function" ? callback.call(this, event) : callback.handleEvent?.(event);
        // Node thinks the event over once its first listener has returned.
        state.dispatching = false;
        if (typeof result?.then === "function") result.then(undefined, throwLater);
      } catch (error) {
        throwLater(error);
      }
    }
    state.dispatching = false;
    return !stateOf(event).defaultPrevented;
  }
}

/** @type {(target: EventTarget, type: string) => unknown[]} */
const listenersOf = (target, type) => registrationsOf(target, type).map(({ callback }) => callback);

/**
 * An event that the runtime sends, rather than the program.
 * @type {(type: string) => Event}
 */
function trustedEvent(type) {
  const event = new Event(type);
  stateOf(event).isTrusted = true;
  return event;
}

module.exports = { CustomEvent, Event, EventTarget, listenersOf, trustedEvent };
