// Tells which step prints what.
"use strict";

const { Console } = require("console");
const fs = require("fs");
const { Duplex, Writable } = require("stream");
const { format } = require("util");
const { isMainThread } = require("worker_threads");
const { harmless, wrap } = require("../hidden.js");
const { settings } = require("../notes.js");
const inEachRealm = require("../realms.js");
const { watchBoundaries } = require("../scopes.js");
const { callerNow, lookForCode } = require("./calls.js");
const { currentStep, cut, isTracing, note, show, streamOf } = require("./steps.js");

const MOST_BYTES = 8 << 20;
const DESCRIPTORS_OF_METHODS = { log: 1, info: 1, debug: 1, warn: 2, error: 2 };

const { Buffer, console: ofNode } = globalThis;
/** A worker's streams lead to its parent. */
const streams = [-1, ...[1, 2].map((fd) => (isMainThread ? streamOf(fd) : -1))];
let printed = 0;
let isInConsole = false;

/** @type {(fd: number, chunk: unknown, encoding?: unknown) => void} */
function notePrinting(fd, chunk, encoding) {
  if (!isTracing() || isInConsole || !(typeof chunk === "string" || ArrayBuffer.isView(chunk))) return;
  const step = currentStep();
  lookForCode();
  // What a runner sends to its parent is its own affair.
  if (streams[fd] < 0 && !callerNow()) return;
  if (!step.isShown)
    show(
      step.task.type?.startsWith("MESSAGEPORT")
        ? { what: "a worker's output", at: step.task.call?.place }
        : undefined,
    );
  const bytes =
    typeof chunk === "string"
      ? Buffer.from(
          chunk,
          typeof encoding === "string" ? /** @type {BufferEncoding} */ (encoding) : undefined,
        )
      : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  const isOwn = streams[fd] >= 0;
  note({
    print: { step: step.number, isError: isOwn ? streams[fd] === 1 : fd === 2, isOwn, text: `${bytes}` },
  });
  if ((printed += bytes.length) > MOST_BYTES) cut("output");
}

/** @param {any} stream */
function descriptorOf(stream) {
  if (stream._isStdio) return stream.fd;
  if (stream.constructor?.name === "WritableWorkerStdio" && !isMainThread)
    return stream === process.stdout ? 1 : 2;
}

/** Jest and Vitest give tests a console of their own, which keeps what it is given for their reports. */
function watchConsoles() {
  /** @type {WeakRef<any>[]} */
  let realms = [];
  const seen = new WeakSet([ofNode]);
  inEachRealm((global) => void realms.push(new WeakRef(global)));
  watchBoundaries(() => {
    realms = realms.filter((realm) => realm.deref());
    for (const { console } of realms.map((realm) => realm.deref())) {
      if (seen.has(console) || !(console instanceof Console)) continue;
      seen.add(console);
      for (const [name, fd] of Object.entries(DESCRIPTORS_OF_METHODS)) wrap(console, name, aroundMethod(fd));
    }
  });
}

/** @type {(fd: number) => (method: Function, console: object, args: unknown[]) => unknown} */
const aroundMethod = (fd) => (method, console, args) => {
  harmless(() => {
    if (!isTracing() || !callerNow()) return;
    note({
      print: { step: currentStep().number, isError: fd === 2, isOwn: false, text: `${format(...args)}\n` },
    });
  })();
  isInConsole = settings.tracing.scopes !== null;
  try {
    return Reflect.apply(method, console, args);
  } finally {
    isInConsole = false;
  }
};

function watchOutput() {
  /** The stream of a file calls `writeSync`. */
  let isInStream = false;
  for (const { prototype } of [Writable, Duplex]) {
    wrap(prototype, "write", (write, stream, args) => {
      const fd = descriptorOf(stream);
      if (!fd) {
        if (isTracing()) harmless(lookForCode)();
        return Reflect.apply(write, stream, args);
      }
      harmless(notePrinting)(fd, args[0], args[1]);
      isInStream = true;
      try {
        return Reflect.apply(write, stream, args);
      } finally {
        isInStream = false;
      }
    });
  }
  wrap(fs, "writeSync", (write, self, args) => {
    if (!isInStream && (args[0] === 1 || args[0] === 2)) harmless(notePrinting)(args[0], args[1]);
    return Reflect.apply(write, self, args);
  });
  watchConsoles();
}

module.exports = { watchOutput };
