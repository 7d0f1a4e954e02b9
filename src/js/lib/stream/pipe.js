// `pipe`, for streams and sockets alike.
"use strict";

const host = require("../host");
const process = require("../process/process");
const { tick } = require("./base");
const { fail } = require("./lifecycle");

/** What a source keeps about its targets. @typedef {{ pipes: any[], awaitDrainWriters: Set<unknown> }} Plumbing */

/** A pipe never ends these. @param {unknown} target */
const isStandard = (target) => host.hasStreams && (target === process.stdout || target === process.stderr);

/** @type {(source: any, plumbing: Plumbing, target: any, options?: { end?: boolean }) => any} */
function pipe(source, plumbing, target, options) {
  const { awaitDrainWriters: blocked } = plumbing;
  let isConnected = true;
  let hearsDrain = false;
  const detach = () => source.unpipe(target);
  const onEnd = options?.end === false || isStandard(target) ? detach : () => target.end();

  function onDrain() {
    blocked.delete(target);
    if (blocked.size === 0 && source.listenerCount("data") > 0) source.resume();
  }

  function holdBack() {
    if (isConnected) {
      if (plumbing.pipes.includes(target)) blocked.add(target);
      source.pause();
    }
    if (!hearsDrain) target.on("drain", onDrain);
    hearsDrain = true;
  }

  /** @param {unknown} chunk */
  function onData(chunk) {
    try {
      if (target.write(chunk) === false) holdBack();
    } catch (error) {
      if (!host.profile.pipeCatchesThrowOfWrite) throw error;
      target.destroy(error);
    }
  }

  /** @param {unknown} error */
  function onError(error) {
    detach();
    target.removeListener("error", onError);
    if (target.listenerCount("error") > 0) return;
    const state = target._writableState ?? target._readableState;
    if (state && !state.errorEmitted) fail(target, error);
    else target.emit("error", error);
  }

  /** @type {(from: unknown, note?: { hasUnpiped: boolean }) => void} */
  function onUnpipe(from, note) {
    if (from !== source || note?.hasUnpiped !== false) return;
    note.hasUnpiped = true;
    const listeners = { close: detach, finish: detach, drain: onDrain, error: onError, unpipe: onUnpipe };
    for (const [name, listener] of Object.entries(listeners)) target.removeListener(name, listener);
    source.removeListener("end", onEnd).removeListener("data", onData);
    isConnected = false;
    // The target will never drain now, and the others must not wait for it.
    const wasAwaited = blocked.size > 0 || plumbing.pipes.length > 0;
    const wasFull = host.profile.unpipeAlwaysReleases || (target._writableState?.needDrain ?? true);
    if (hearsDrain && wasAwaited && wasFull) onDrain();
  }

  plumbing.pipes.push(target);
  if (source.readableEnded) tick("ending a pipe whose source has ended", onEnd);
  else source.once("end", onEnd);
  target.on("unpipe", onUnpipe);
  source.on("data", onData);
  target.prependListener("error", onError);
  target.once("close", detach);
  target.once("finish", detach);
  target.emit("pipe", source);
  if (target.writableNeedDrain !== true) {
    if (!source.readableFlowing) source.resume();
  } else if (source.readableFlowing || host.profile.pipePausesForFullTarget) holdBack();
  return target;
}

/** With no target, it leaves them all. @type {(source: any, plumbing: Plumbing, target?: any) => any} */
function unpipe(source, { pipes }, target) {
  const at = target ? pipes.indexOf(target) : 0;
  if (at < 0 || pipes.length === 0) return source;
  const left = pipes.splice(at, target ? 1 : pipes.length);
  if (pipes.length === 0) source.pause();
  for (const each of left) each.emit("unpipe", source, { hasUnpiped: false });
  return source;
}

/** That of a plain `Stream`, which only emits events. @type {(source: any, target: any, options?: { end?: boolean }) => any} */
function pipeEvents(source, target, options) {
  let isOpen = options?.end !== false && !isStandard(target);
  /** @param {string} [method] */
  const stop = (method) => {
    if (isOpen && method) target[method]?.();
    isOpen = false;
    for (const [emitter, name, listener] of listeners) emitter.removeListener(name, listener);
  };
  /** @type {(this: any, error: unknown) => void} */
  function onError(error) {
    stop();
    if (this.listenerCount("error") === 0) this.emit("error", error);
  }
  const listeners = [
    [source, "data", (chunk) => target.writable && target.write(chunk) === false && source.pause?.()],
    [target, "drain", () => source.readable && source.resume?.()],
    [source, "end", () => stop("end")],
    [source, "close", () => stop("destroy")],
    [target, "close", () => stop()],
    [source, "error", onError],
    [target, "error", onError],
  ];
  for (const [emitter, name, listener] of listeners)
    emitter[name === "error" ? "prependListener" : "on"](name, listener);
  target.emit("pipe", source);
  return target;
}

module.exports = { isStandard, pipe, pipeEvents, unpipe };
