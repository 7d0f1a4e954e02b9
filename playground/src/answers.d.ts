// What `evloop study` prints, and what the playground keeps. `src/cli/study.rs` is the other side.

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
  /** While the result is hidden: the lines placed so far. "shown" once it is not. Null if guessing is off. */
  guess: number[] | "shown" | null;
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
}

export interface Outcome {
  /** The first of `count`. */
  lines: { text: string; isError: boolean }[];
  count: number;
  exit: number;
  error: { summary: string; place: [file: string, line: number] | null; report: string } | null;
}

export interface Order {
  title: string;
  schedule: string;
  causes: string[];
  outcome: Outcome;
}

export interface Report {
  headline: string;
  complete: boolean;
  count: number;
  /** The likeliest of `count`. */
  orders: Order[];
}

/** Each line of the output has one of these. */
export interface Study {
  faults?: Fault[];
  run?: { outcome: Outcome; cut: boolean };
  report?: Report;
  /** For the viewer. */
  page?: { runs: { schedule: string | null; number?: number }[] };
}

export interface Ending {
  exit: number;
  stdout: string;
  stderr: string;
}

declare global {
  /** `build.mjs` puts in the examples. */
  const GALLERY: Example[];
}
