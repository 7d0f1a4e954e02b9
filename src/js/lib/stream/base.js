// What all streams share: their ancestor, their errors and their defaults.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const tasks = require("../loop/tasks");
const EventEmitter = require("../events/events");

/** The callback of a transform's write that waits until its output has been read. */
const HELD = Symbol("kCallback");

const MESSAGES = {
  ERR_STREAM_ALREADY_FINISHED: "Cannot call % after a stream was finished",
  ERR_STREAM_CANNOT_PIPE: "Cannot pipe, not readable",
  ERR_STREAM_DESTROYED: "Cannot call % after a stream was destroyed",
  ERR_STREAM_NULL_VALUES: "May not write null values to stream",
  ERR_STREAM_PREMATURE_CLOSE: "Premature close",
  ERR_STREAM_PUSH_AFTER_EOF: "stream.push() after EOF",
  ERR_STREAM_UNABLE_TO_PIPE: "Cannot pipe to a closed or destroyed stream",
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: "stream.unshift() after end event",
  ERR_STREAM_WRITE_AFTER_END: "write after end",
  ERR_METHOD_NOT_IMPLEMENTED: "The % method is not implemented",
  ERR_MULTIPLE_CALLBACK: "Callback called multiple times",
};

/** @type {(code: keyof typeof MESSAGES, subject?: string) => Error & { code: string }} */
const fault = (code, subject) =>
  errors.coded(
    code === "ERR_STREAM_NULL_VALUES" ? TypeError : Error,
    code,
    MESSAGES[code].replace("%", subject),
  );

/** @type {(expected: string, name: string, value: any) => Error} */
function badReturn(expected, name, value) {
  const got = value?.constructor?.name ? `instance of ${value.constructor.name}` : `type ${typeof value}`;
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${got}.`;
  return errors.coded(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

/** @type {(inner: any, outer: any) => unknown} */
function combineErrors(inner, outer) {
  if (!inner || !outer || inner === outer) return inner || outer;
  return Object.assign(new AggregateError([outer, inner], outer.message), { code: outer.code });
}

/** Queues a tick, with the words for it in a trace. @type {(words: string, callback: Function, ...values: unknown[]) => void} */
function tick(words, callback, ...values) {
  host.nextTick(tasks.titled(words, callback), ...values);
}

/** Queues a tick that emits an event, if that is still due. @type {(event: string, callback: Function, ...values: unknown[]) => void} */
function tickToEmit(event, callback, ...values) {
  host.nextTick(
    host.watched ? tasks.titled(`a stream's \`${event}\` event`, callback, event) : callback,
    ...values,
  );
}

/** @type {(chunk: unknown) => boolean} */
const isBytes = (chunk) =>
  chunk instanceof Uint8Array || (host.profile.streamsTakeAnyView && ArrayBuffer.isView(chunk));

/** @type {(chunk: unknown) => Error} */
function badChunk(chunk) {
  const kinds = host.profile.streamsTakeAnyView ? "Buffer, TypedArray, or DataView" : "Buffer or Uint8Array";
  return errors.invalidType("chunk", `of type string or an instance of ${kinds}`, chunk);
}

/**
 * No stream is a class, since older code inherits with `Readable.call(this)`.
 * @type {any}
 */
const Stream = function Stream(options) {
  EventEmitter.call(this, options);
  if (this._readableState || this._writableState) host.tracer?.noteStream(this);
};

/**
 * Members are enumerable and accessors are not, as in Node.
 * @type {(Child: Function, Parent: Function, members: Record<PropertyKey, any> & ThisType<any>) => void}
 */
function inherit(Child, Parent, members) {
  Object.setPrototypeOf(Child, Parent);
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  for (const key of Reflect.ownKeys(members)) {
    const member = Object.getOwnPropertyDescriptor(members, key);
    Object.defineProperty(Child.prototype, key, { ...member, enumerable: !member.get });
  }
}

inherit(Stream, EventEmitter, {
  pipe(target, options) {
    return require("./pipe").pipeEvents(this, target, options);
  },
});

const defaultMarks = { bytes: host.profile.highWaterMark, objects: 16 };

/** @param {unknown} objectMode */
const getDefaultHighWaterMark = (objectMode) => defaultMarks[objectMode ? "objects" : "bytes"];

/** @type {(objectMode: unknown, value: number) => void} */
function setDefaultHighWaterMark(objectMode, value) {
  defaultMarks[objectMode ? "objects" : "bytes"] = errors.needInteger(value, "value");
}

/** What either side of a stream keeps. Libraries read these fields, so they have Node's names. */
class SideState {
  length = 0;
  ended = false;
  /** The stream is inside its own call of `_read` or `_write`, so events must wait for a tick. */
  sync = true;
  constructed = true;
  destroyed = false;
  /** @type {any} */
  errored = null;
  errorEmitted = false;
  closed = false;
  closeEmitted = false;

  /**
   * @param {any} options
   * @param {"readable" | "writable"} [side] Of a duplex, which takes options for each.
   */
  constructor(options, side) {
    this.objectMode = Boolean(options?.objectMode || (side && options?.[`${side}ObjectMode`]));
    const name = side && (options?.highWaterMark ?? null) === null ? `${side}HighWaterMark` : "highWaterMark";
    this.highWaterMark = options?.[name] ?? getDefaultHighWaterMark(this.objectMode);
    if (!Number.isInteger(this.highWaterMark) || this.highWaterMark < 0) {
      const error = errors.invalidValue(`options.${name}`, this.highWaterMark);
      throw Object.assign(error, { message: error.message.replace("argument", "property") });
    }
    this.emitClose = options?.emitClose !== false;
    this.autoDestroy = options?.autoDestroy !== false;
    this.defaultEncoding = options?.defaultEncoding || "utf8";
  }
}

/** Takes `_read` from the option `read`, and so on. @type {(stream: any, options: any, names: string) => void} */
function adoptMethods(stream, options, names) {
  for (const name of names.split(" ")) {
    if (typeof options?.[name] === "function") stream[`_${name}`] = options[name];
  }
}

module.exports = {
  HELD,
  SideState,
  Stream,
  adoptMethods,
  badChunk,
  badReturn,
  combineErrors,
  fault,
  getDefaultHighWaterMark,
  inherit,
  isBytes,
  setDefaultHighWaterMark,
  tick,
  tickToEmit,
};
