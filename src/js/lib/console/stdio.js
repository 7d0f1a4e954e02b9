// `process.stdout` and `process.stderr`, and how the console writes to them once a program can tell.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const process = require("../process/process");
const EventEmitter = require("../events/events");

/** The callback that the console gives to `write`. */
const AFTER_LOG = Symbol("after a log");

/** Streams that have emitted `EPIPE`. The console ignores only the first. */
const hasFailed = new WeakSet();
/** For each stream whose writes have failed since the last tick, their callbacks. @type {Map<object, Function[]>} */
const failing = new Map();

/** @type {(words: string, callback: Function, ...values: unknown[]) => void} */
const tick = (words, callback, ...values) =>
  process.nextTick(require("../loop/tasks").titled(words, callback), ...values);

/** @type {(stream: any, callback: Function | undefined) => void} */
function fail(stream, callback) {
  if (!failing.has(stream)) {
    failing.set(stream, []);
    tick("failing the writes to a closed pipe", () => {
      const error = errors.systemError("write EPIPE", errors.EPIPE);
      const callbacks = failing.get(stream);
      failing.delete(stream);
      for (const each of callbacks) each(error);
      tick("the `error` event of a closed pipe", () => {
        hasFailed.add(stream);
        stream.emit("error", error);
        stream.emit("close");
      });
    });
  }
  const callbacks = failing.get(stream);
  if (callback && (callback !== stream[AFTER_LOG] || callbacks.at(-1) !== callback)) callbacks.push(callback);
}

/** @type {(name: string, fd: number, print: (data: any) => boolean) => any} */
function outputStream(name, fd, print) {
  const stream = Object.assign(new EventEmitter(), {
    fd,
    writable: true,
    destroyed: false,
    writableEnded: false,
    writableLength: 0,
    writableNeedDrain: false,
    /** @type {(data: unknown, ...rest: any[]) => boolean} */
    write(data, ...rest) {
      const isPlain = typeof data === "string" && (!rest[0] || typeof rest[0] === "function");
      const hasArrived = print(isPlain ? data : require("../buffer/chunks").bytesOf(data, rest[0]));
      const callback = rest.find((each) => typeof each === "function");
      if (!hasArrived) fail(stream, callback);
      else if (callback && callback !== stream[AFTER_LOG])
        tick(`the callback of a write to \`${name}\``, callback, null);
      return hasArrived;
    },
    /** As in Node when the output is a file, it is open again after `finish`. @param {any[]} values */
    end(...values) {
      host.differs(`ends \`process.${name}\``, "what Node then does depends on where the output goes");
      const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
      if (values[0] !== undefined && values[0] !== null) stream.write(...values);
      tick(`the \`finish\` event of \`${name}\``, () => {
        callback?.(null);
        stream.emit("finish");
        stream.destroy();
      });
      return stream;
    },
    /** It emits the events, and stays open. @param {unknown} [error] */
    destroy(error) {
      tick(`the \`close\` event of \`${name}\``, () => {
        if (error) stream.emit("error", error);
        stream.emit("close");
      });
      return stream;
    },
  });
  (host.actAsStreams ??= new WeakSet()).add(stream);
  const value = (/** @type {unknown} */ error) => {
    if (error && !hasFailed.has(stream) && stream.listenerCount("error") === 0)
      stream.once("error", () => {});
  };
  Object.defineProperty(stream, AFTER_LOG, { value });
  // `finished` learns from this that `close` follows `finish`.
  Object.defineProperty(stream, "_writableState", {
    value: { autoDestroy: true, emitClose: true, closed: false },
  });
  return errors.withRefusals(
    stream,
    `process.${name}.`,
    "destroySoon pipe setDefaultEncoding cork uncork clearLine cursorTo moveCursor",
  );
}

exports.stdout = outputStream("stdout", 1, (data) =>
  typeof data === "string" ? host.print(data) : host.printBytes(data),
);
exports.stderr = outputStream("stderr", 2, (data) =>
  host.printError(typeof data === "string" ? data : host.decodeUtf8(data)),
);

/** @type {(name: "stdout" | "stderr", text: string) => void} */
exports.log = (name, text) => {
  try {
    exports[name].write(text, exports[name][AFTER_LOG]);
  } catch (error) {
    // Node's console ignores whatever else a replaced `write` throws.
    if (error instanceof RangeError && error.message === "Maximum call stack size exceeded") throw error;
  }
};

/** For a line that the console printed by itself. @param {"stdout" | "stderr"} name */
exports.noteLostLine = (name) => fail(exports[name], exports[name][AFTER_LOG]);

host.hasStreams = true;
