/** A file, or the text of a program. `lang` is "js" unless it is given. */
export type Program = string | URL | { text: string; lang?: "el" | "js" | "cjs" | "mjs" | "ts" };

export type NodeVersion = 10 | 18 | 20 | 22 | 24 | 26;

export interface Options {
  /** The version of Node to follow. 26 by default. */
  node?: NodeVersion;
  /** Threads in the pool. `UV_THREADPOOL_SIZE` or 4 by default. */
  threads?: number;
  /** The program's working directory, from which a relative path is also found. */
  cwd?: string;
  signal?: AbortSignal;
}

export interface SearchOptions extends Options {
  /** In seconds. 10 by default. */
  timeLimit?: number;
  /** Leaves out the orders that need a longer stall, in milliseconds. */
  maxStall?: number;
}

export interface RunOptions extends Options {
  /** That of an `Order`. The usual order by default. */
  schedule?: string;
  /** Takes a random schedule. */
  seed?: number;
}

export interface Order {
  stdout: string;
  stderr: string;
  /** An uncaught error, as in "TypeError: not a function". */
  error: string | null;
  exit: number;
  kind: "usual" | "race" | "faster-machine" | "stall";
  /** The stall that it needs, or 0. */
  stall_ms: number;
  schedule: string;
  causes: string[];
}

export interface Report {
  /** The search is complete, had no `maxStall`, and found one order. */
  guaranteed: boolean;
  /** Whether there is proved to be no other order. If not, `gaps` says why. */
  complete: boolean;
  gaps: string[];
  node: NodeVersion;
  max_stall_ms: number | null;
  /** How many were tried. */
  schedules: number;
  /** The likeliest first. */
  orders: Order[];
}

export interface Place {
  /** An index into `Trace.files`. */
  file: number;
  line: number;
}

/** One callback, tick or promise job. */
export interface Step {
  /** From 1. */
  step: number;
  /** 0 before the loop starts. */
  turn: number;
  phase: "main" | "timers" | "pending" | "poll" | "check" | "close" | "exit";
  time_ms: number;
  queue: "main" | "tick" | "promise" | "timer" | "pool" | "socket" | "immediate" | "close" | "event";
  /** For people: the wording may change, as may that of `why`. */
  callback: string;
  at: Place | null;
  queued_by: number | null;
  queued_at: Place | null;
  why: string;
  waited_for: { made_at: Place | null; settled_by: number | null } | null;
  stdout: string;
  stderr: string;
  /** An index into `lanes`. */
  lane: number;
}

export interface Trace {
  version: 1;
  node: NodeVersion;
  files: string[];
  /** Null if the trace is cut. */
  exit: number | null;
  cut: boolean;
  steps: Step[];
  kept_alive: string | null;
  never_ran: string[];
  lanes: string[];
}

/** Each is the flag of `evloop hunt` with that name. */
export interface HuntOptions {
  test?: string;
  error?: string;
  first?: boolean;
  schedule?: string;
  baseline?: string;
  reset?: string;
  runs?: number;
  /** In seconds. */
  timeLimit?: number;
  seed?: number;
  /** In milliseconds. */
  maxStall?: number;
  /** The kinds of luck to try, as for `--causes`. */
  causes?: string[];
  jobs?: number;
  sameOutput?: boolean;
  junit?: string;
  html?: string;
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Stops the hunt, which still gives its report. */
  signal?: AbortSignal;
}

export interface Line {
  file: string;
  line: number;
}

/** A delay or a callback. `from` is the line of the test that has led to it, if that is in another file. */
export interface Placed {
  what: string;
  file: string | null;
  line: number | null;
  from: Line | null;
}

export interface Failure {
  verdict:
    | "race"
    | "relies-on-slowness"
    | "always-fails"
    | "cannot-run-twice"
    | "random"
    | "unsettled"
    | "only-when-skipped"
    | "too-unlucky";
  cause: "timing" | "network" | "random" | "date" | null;
  /** For the cause "date", words such as "on the last day of a month". */
  when: string | null;
  /** Its full name. Null if the whole process is the test. */
  test: string | null;
  file: string | null;
  error: string;
  error_at: Line | null;
  /** The longest delay that it needs. */
  needs_ms: number;
  schedule: string;
  /** For a test that fails with no delay. */
  passing_schedule: string | null;
  /** The command that replays it, from "evloop" on. */
  replay: string[];
  real_time: boolean;
  exit: number | null;
  output: string;
  replays: { failed: number; made: number };
  with_real_waiting: boolean;
  retried: boolean;
  in_baseline: boolean;
  outside: string[];
  delays: (Placed & { ms: number; text: string })[];
  /** The two callbacks in their passing order, or none. */
  race: (Placed & { timer_ms: number | null })[];
  shared: string | null;
  cure: string | null;
  notes: string[];
}

export interface HuntReport {
  /** The command's exit code. */
  exit: 0 | 1 | 3 | 4;
  version: 2;
  found: boolean;
  /** Up to the first failure of a flaky test, or of the whole search. */
  runs: number;
  search_ms: number;
  total_runs: number;
  total_ms: number;
  stopped: "signal" | "time" | null;
  tests: { seen: number; hunted: number };
  pairs: { swapped: number; possible: number };
  /** The first of the next three lists. */
  failure: Failure | null;
  /** Those that need the least bad luck come first. */
  findings: Failure[];
  broken: Failure[];
  unsettled: Failure[];
  set_aside: Failure[];
}

/** A program that cannot be read or does not compile, or a wrong call. The message is the command's. */
export class EvloopError extends Error {}

/** Lists every order that Node can print, and what brings each about. */
export function explore(program: Program, options?: SearchOptions): Promise<Report>;

/** Gives each step of one run, with its turn, its phase and its cause. */
export function explain(program: Program, options?: RunOptions): Promise<Trace>;

/** Finds the flaky tests of a command, on your own Node. It needs Linux. */
export function hunt(command: string[], options?: HuntOptions): Promise<HuntReport>;

/** Says why one line of output comes before another. Each is a piece of its text, or its number from 1. */
export function why(
  program: Program,
  first: string | number,
  second: string | number,
  options?: SearchOptions & RunOptions,
): Promise<string>;
