// The calls in the program that have made promises. Rust knows the number of each promise's.
"use strict";

const host = require("../host");

/** The built-in that is called, if it is one, and where. @typedef {[callee: string, site: import("../errors/stack").Site]} Maker */

/** These only pass a call on, or are not the name that the program knows. */
const NAMELESS = /^(apply|call|construct|bound .*|.+Promise)$/;

/** @type {Maker[]} */
const makers = [];

/** Numbers the innermost call in the program. */
exports.note = () => {
  const calls = require("../errors/stack").currentCalls();
  const at = calls.findIndex((call) => call.getFileName()?.startsWith("evloop:") === false);
  const [call, callee] = [calls[at], calls[at - 1].getFunctionName() ?? ""];
  const [line, column] = [Math.max(1, call.getLineNumber()), Math.max(1, call.getColumnNumber())];
  return (
    makers.push([NAMELESS.test(callee) ? "" : callee, [call.getFileName(), line, column, "", callee]]) - 1
  );
};

/** @type {(promise: object) => Maker | undefined} */
exports.of = (promise) => makers[host.makerOf?.(promise)];

/** A request's error is made where there is no stack. @type {WeakMap<object, Maker[1] | undefined>} */
const sources = new WeakMap();

/** @type {(error: any, promise: object) => unknown} */
exports.blame = (error, promise) => {
  if (Object(error) === error) sources.set(error, exports.of(promise)?.[1]);
  return error;
};

/** @param {any} error */
exports.sourceOf = (error) => sources.get(error);
