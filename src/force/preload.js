// Load it ahead of the program: node -r ./force.cjs FILE
//
// It warms Node up, holds the main thread at planned places, and keeps the pool's threads occupied.
// Node itself still decides every callback. If the run leaves the plan, the script lets go of it.
"use strict";

const asyncHooks = require("async_hooks");
const fs = require("fs");
const os = require("os");
const path = require("path");

/**
 * @typedef {object} Step A place where the script gets control.
 * @property {string} on What happens there.
 * @property {number} [ms] The millisecond to wait for.
 * @property {[number, number][]} [after] Earlier steps, and the milliseconds that must pass after each.
 * @property {number} [finished] How many round trips must be back before going on.
 * @property {number} [trip] The round trip that is delivered.
 * @property {[number, number]} [slow] How long the round trip must take: milliseconds, and links to add.
 */

/**
 * @typedef {object} Plan
 * @property {number} threads The size of the pool, or 0 if the program makes no request.
 * @property {number} length In milliseconds.
 * @property {number[]} needs For each round trip that finishes, how many must have started.
 * @property {Step[]} steps
 */

/** How long anything may be overdue, in milliseconds, before the script lets go. */
const PATIENCE = 2000;
/** The kinds of resource that are one round trip to the pool. */
const TRIP = /^(FSREQ|FILEHANDLECLOSEREQ|GETADDRINFO|PBKDF2|RANDOMBYTES)/;
const CALLS_WITH_PATHS = ["readFile", "writeFile", "appendFile", "stat", "unlink", "access", "readdir"];

const { hrtime, nextTick } = process;
const { setImmediate, setTimeout } = globalThis;
const { read, writeSync } = fs;
const settled = Promise.resolve();
const neverSet = new Int32Array(new SharedArrayBuffer(4));
const [firstSecond] = hrtime();

function nothing() {}

/** @returns {number} Milliseconds, which begin when those of the loop's clock do. */
function now() {
  const time = hrtime();
  return (time[0] - firstSecond) * 1e3 + time[1] / 1e6;
}

/** @param {number} time */
function waitUntil(time) {
  for (let left = time - now(); left > 0; left = time - now()) {
    if (left > 3) Atomics.wait(neverSet, 0, 0, left - 3);
  }
}

/** @returns {number} The millisecond that has just begun, after a wait for one. */
function startOfMillisecond() {
  for (let tries = 0; tries < 20; tries++) {
    // The system is slower to preempt a thread that has just slept.
    Atomics.wait(neverSet, 0, 0, 1.7 - (now() % 1));
    const start = Math.ceil(now());
    waitUntil(start);
    if (now() - start < 0.05) break;
  }
  return Math.floor(now());
}

/**
 * Keeps every thread in a read of an empty FIFO, and writes a byte for each round trip that may start.
 * A thread that finishes one finds two jobs next in the queue: to leave a mark, and to block again.
 */
class Turnstile {
  /** @param {Plan} plan @param {string} folder */
  constructor({ threads, needs }, folder) {
    const fifo = path.join(folder, "turnstile");
    require("child_process").execFileSync("mkfifo", [fifo]);
    this.fifo = fs.openSync(fifo, "r+");
    this.zeros = fs.openSync("/dev/zero", "r");
    this.threads = threads;
    this.needs = needs;
    this.marks = new Uint8Array(new SharedArrayBuffer(needs.length + threads)).fill(1);
    this.bytes = Buffer.alloc(threads);
    this.submitted = this.started = this.queued = this.finished = this.blockers = 0;

    // The pool takes its size from the environment when it is first used.
    const size = process.env.UV_THREADPOOL_SIZE;
    process.env.UV_THREADPOOL_SIZE = String(threads);
    this.close();
    if (size === undefined) delete process.env.UV_THREADPOOL_SIZE;
    else process.env.UV_THREADPOOL_SIZE = size;

    // These do nothing yet, and are quicker the next time.
    this.catchUp();
    this.free(0);
    writeSync(this.fifo, this.bytes, 0, 0);
  }

  close() {
    this.marks.fill(1, this.needs.length);
    for (let thread = 0; thread < this.threads; thread++) this.block(thread);
  }

  /** @param {number} slot */
  block(slot) {
    this.blockers++;
    read(this.fifo, this.marks, this.needs.length + slot, 1, null, nothing);
  }

  /** @param {number} count */
  free(count) {
    this.blockers -= count;
    for (let left = count; left > 0;)
      left -= writeSync(this.fifo, this.bytes, 0, Math.min(left, this.threads));
  }

  open() {
    this.free(this.blockers);
  }

  catchUp() {
    for (; this.needs[this.queued] <= this.submitted; this.queued++) {
      read(this.zeros, this.marks, this.queued, 1, null, nothing);
      this.block(0);
    }
  }

  /** Comes just before the program's round trip joins the queue. */
  admit() {
    if (this.blockers === 0) this.close();
    this.catchUp();
    this.submitted++;
  }

  /** @param {number} count @returns {boolean} Whether that many round trips are back. */
  finish(count) {
    this.catchUp();
    for (; this.finished < count; this.finished++) {
      this.free(this.needs[this.finished] - this.started);
      this.started = this.needs[this.finished];
      if (!this.awaitMark(this.finished)) return false;
    }
    if (this.finished === this.submitted) {
      // A blocker that outlived the program's requests would keep the loop alive.
      this.open();
      Atomics.wait(neverSet, 0, 0, 0.05);
    }
    return true;
  }

  /** @param {number} index @returns {boolean} */
  awaitMark(index) {
    for (const start = now(); Atomics.load(this.marks, index) !== 0;) {
      if (now() - start > PATIENCE) return false;
      if (now() - start > 0.1) Atomics.wait(neverSet, 0, 0, 0.005);
    }
    return true;
  }
}

/** Makes ways to the root folder that take the system a long time to follow: chains of symbolic links. */
class Detours {
  /** Linux follows 40 links in one path, and the program's own path may have a few. */
  static get mostLinks() {
    return 36;
  }

  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    this.made = 0;
    // Nothing under /proc is looked up the quick way.
    const hasProc = fs.existsSync("/proc/sys/fs");
    this.base = hasProc ? "/proc/sys/" : "/";
    this.loop = hasProc ? "fs/../" : "./";
    this.back = hasProc ? "../.." : ".";
    this.loopsInLink = Math.floor(((hasProc ? 4000 : 1000) - folder.length) / this.loop.length);
    const sample = this.make(4 * this.loopsInLink);
    let least = Infinity;
    for (let round = 0; round < 5; round++) {
      const start = now();
      fs.statSync(sample);
      least = Math.min(least, now() - start);
    }
    this.loopsInMs = (4 * this.loopsInLink) / least;
  }

  /** @param {[number, number]} slowness @returns {string} */
  lasting([ms, links]) {
    return this.make(Math.ceil(ms * 1.2 * this.loopsInMs + links * this.loopsInLink));
  }

  /** @param {number} loops @returns {string} */
  make(loops) {
    let next = "/";
    for (let links = 0; loops > 0 && links < Detours.mostLinks; links++, loops -= this.loopsInLink) {
      const link = path.join(this.folder, String(this.made++));
      fs.symlinkSync(
        this.base + this.loop.repeat(Math.min(loops, this.loopsInLink)) + this.back + next,
        link,
      );
      next = link;
    }
    return next;
  }
}

/** @param {() => string | undefined} nextDetour Gives the way for the request that is being made. */
function divertPaths(nextDetour) {
  for (const calls of [fs, fs.promises]) {
    for (const name of CALLS_WITH_PATHS) {
      const call = calls[name];
      calls[name] = (/** @type {unknown} */ file, /** @type {any[]} */ ...rest) => {
        const detour = typeof file === "string" && file !== "" && nextDetour();
        if (!detour) return call(file, ...rest);
        const long = `${detour}${path.isAbsolute(file) ? "" : `${process.cwd()}/`}${file}`;
        const callback = rest[rest.length - 1];
        if (typeof callback === "function") {
          rest[rest.length - 1] = (/** @type {any[]} */ ...results) => {
            const [error] = results;
            if (error && error.path === long) {
              error.path = file;
              for (const key of ["stack", "message"]) error[key] = error[key].split(long).join(file);
            }
            callback(...results);
          };
        }
        return call(long, ...rest);
      };
    }
  }
}

/** Runs what Node loads and compiles on first use, with no effect that the program could see. */
function warmUp() {
  const { stdout } = process;
  const { write } = stdout;
  stdout.write = (/** @type {unknown} */ text, /** @type {any} */ callback) =>
    write.call(stdout, "", callback);
  for (let round = 0; round < 3; round++) console.log("text", round);
  delete stdout.write;
  clearImmediate(setImmediate(nothing).unref());
  for (const call of /** @type {Function[]} */ ([fs.readFile, fs.stat])) {
    try {
      call("\0", nothing);
    } catch (error) {
      // The path is refused, after most of the call has run.
      void error;
    }
  }
}

/** @param {Plan} plan */
function force(plan) {
  const { steps } = plan;
  /** When each step ended. */
  const ended = steps.map(() => 0.5);
  /** The step that starts each of the program's callbacks. @type {Map<number, string>} */
  const kinds = new Map();
  /** @type {Map<number, number>} */
  const trips = new Map();
  /** @type {Map<Step, string>} */
  const detours = new Map();
  /** @type {Turnstile | undefined} */
  let turnstile;
  let position = 0;
  let origin = NaN;
  let isOwn = true;
  let hasThrown = false;

  function letGo() {
    position = steps.length;
    hook.disable();
    if (turnstile) turnstile.open();
  }

  /** @param {Step} step */
  function keepTime({ ms, after = [] }) {
    if (Number.isNaN(origin)) origin = startOfMillisecond() - ms;
    let time = origin + ms;
    for (let index = 0; index < after.length; index++) {
      time = Math.max(time, Math.floor(ended[after[index][0]]) + after[index][1]);
    }
    waitUntil(time);
  }

  /** @returns {boolean} Whether the run is still on its way. */
  function takeStep() {
    const step = steps[position];
    if (step.finished !== undefined && !turnstile.finish(step.finished)) return false;
    if (step.on === "submit") turnstile.admit();
    if (step.ms !== undefined) keepTime(step);
    ended[position++] = now();
    return true;
  }

  /** @param {string} on @param {number} [trip] */
  function reach(on, trip) {
    isOwn = true;
    // Node can skip a turn in which the plan has it do nothing.
    while (on !== "check" && isAt("check") && steps[position].finished === undefined)
      ended[position++] = now();
    if (!isAt(on) || steps[position].trip !== trip || !takeStep() || position === steps.length) {
      letGo();
    } else if (isAt("drained")) {
      nextTick(afterTicks, position);
    } else if (isAt("check")) {
      setImmediate(resume, position).unref();
    }
    isOwn = false;
  }

  /** @param {string} on @returns {boolean} */
  function isAt(on) {
    return position < steps.length && steps[position].on === on;
  }

  /** @param {number} awaited */
  function afterTicks(awaited) {
    settled.then(() => nextTick(resume, awaited));
  }

  /** @param {number} awaited */
  function resume(awaited) {
    if (position === awaited) reach(steps[position].on);
  }

  const callbacks = {
    trackPromises: false,
    /** @type {(id: number, type: string, trigger: number, resource: any) => void} */
    init(id, type, trigger, resource) {
      if (type === "Timeout" && resource !== watchdog) kinds.set(id, "timer");
      if (isOwn || type === "TickObject") return;
      if (type === "Timeout") {
        reach("set");
      } else if (type === "Immediate") {
        // Node sets an empty one of its own after an uncaught exception.
        if (!(hasThrown && resource._onImmediate.name === "noop")) kinds.set(id, "immediate");
      } else if (TRIP.test(type)) {
        kinds.set(id, "deliver");
        trips.set(id, trips.size);
        reach("submit");
      }
    },
    /** @param {number} id */
    before(id) {
      if (kinds.has(id)) reach(kinds.get(id), trips.get(id));
    },
  };
  const hook = asyncHooks.createHook(callbacks);

  // It must not fall due in a run that keeps to the plan, since it would wake the loop.
  const watchdog = setTimeout(letGo, Math.min(2 * plan.length + 5 * PATIENCE, 2 ** 31 - 1)).unref();
  const timers = Object.getPrototypeOf(watchdog);
  const { refresh } = timers;
  timers.refresh = function () {
    if (!isOwn && this._onTimeout) reach("set");
    const wasOwn = isOwn;
    isOwn = true;
    refresh.call(this);
    isOwn = wasOwn;
    return this;
  };
  process.on("uncaughtExceptionMonitor", () => (hasThrown = true));

  if (plan.threads > 0) {
    const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "evloop-force-")));
    // Node cannot exit while a thread of the pool is blocked.
    process.on("exit", () => {
      letGo();
      for (const name of fs.readdirSync(folder)) fs.unlinkSync(path.join(folder, name));
      fs.rmdirSync(folder);
    });
    turnstile = new Turnstile(plan, folder);
    const slow = steps.filter((step) => step.slow);
    if (slow.length > 0) {
      const maker = new Detours(folder);
      for (const step of slow) detours.set(step, maker.lasting(step.slow));
      divertPaths(() => {
        const detour = detours.get(steps[position]);
        detours.delete(steps[position]);
        return detour;
      });
    }
  }

  hook.enable();
  warmUp();
  watchdog.refresh();
  clearTimeout(setTimeout(nothing, 2 ** 31 - 1));
  // The engine optimises the waiting loop now, and not in the middle of the plan.
  for (let round = 0; round < 6; round++) startOfMillisecond();
  keepTime({ on: "start", ms: 0 });
  origin = NaN;
  nextTick(afterTicks, -1);
  /** @type {any} */ (process)._tickCallback();
  reach("start");
}

module.exports = force;
