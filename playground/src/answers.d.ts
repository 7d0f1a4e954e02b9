// What `evloop study` prints, and what the playground keeps. `src/cli/study` is the other side.

export type Language = "el" | "js" | "mjs" | "ts";

export interface Program {
  text: string;
  lang: Language;
  node: number;
}

/** All that the address holds. */
export interface State extends Program {
  /** A schedule's token, or "" for the usual order. */
  order: string;
  /** From 0. */
  step: number;
  /** Up to two lines of that order's standard output, from 1. */
  asked: number[];
  /** The lines placed so far, or null if guessing is off. */
  guess: number[] | null;
  /** Whether the guessing is over. */
  isShown: boolean;
}

export interface Example extends Program {
  title: string;
  notice: string;
}

export interface Fault {
  message: string;
  report: string;
  /** Its start and its end, each as a line and a character from 1. */
  range: [number, number][] | null;
  /** The language that the text seems to be in, if that is another. */
  meant?: Language | null;
  /** Set by the page, for a fault that is not the program's. */
  kind?: "limit" | "engine";
}

/** What ended a run before its time. After a refusal or a limit, Node would have gone on. */
export interface Failure {
  kind: "crash" | "wait" | "refusal" | "limit";
  message: string;
  /** Which promise has no handler. `place` is then that promise's. */
  remark?: string | null;
  place?: [file: string, line: number] | null;
  report: string;
}

export interface Outcome {
  /** The first of `count`. */
  lines: { text: string; isError: boolean }[];
  count: number;
  exit: number;
  failure: Failure | null;
}

export interface Order {
  title: string;
  schedule: string;
  causes: string[];
  outcome: Outcome;
}

/** A reason why a search is no proof. */
export interface Gap {
  words: string;
  /** Of a run that had to be stopped. */
  report: string | null;
  /** Whether it only keeps the search from finding more orders, and casts no doubt on those found. */
  isOfEffort: boolean;
}

export interface Report {
  node: number;
  gaps: Gap[];
  count: number;
  /** The likeliest of `count`. There is none if the usual run was stopped. */
  orders: Order[];
  /** How many of `count` end in a failure, and the likeliest of those. */
  failing: number;
  failure: Failure | null;
}

export interface Reason {
  paragraphs: string[];
  /** An order that has the two lines the other way round. */
  reversal?: Order | null;
}

/** Each line of the output has one of these. */
export interface Study {
  faults?: Fault[];
  /** The usual order, which is known before the search. */
  run?: Outcome & { neverRan: string[] };
  report?: Report;
  why?: Reason;
  /** For the viewer. */
  page?: { runs: { schedule: string | null; number?: number }[] };
}

declare global {
  /** `build.mjs` puts in the examples. */
  const GALLERY: Example[];
}
