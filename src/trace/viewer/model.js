// The trace that the page holds, and what follows from it at any step.
/* exported page, Run */
"use strict";

/** @typedef {[file: number, line: number]} Place */

/** @type {{ node: number, verdict: string, sources: [string, string][], words: string[], runs: any[] }} */
const page = JSON.parse(document.getElementById("trace").textContent);

class Run {
  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.data = page.runs[index];
    this.length = this.data.steps.length;
    /** @type {{ text: string, step: number, isError: boolean }[]} */
    this.lines = [];
    let unfinished = false;
    for (let step = 0; step < this.length; step += 1) {
      const { output, errors } = this.step(step);
      for (const text of output.match(/[^\n]*\n|[^\n]+/g) ?? []) {
        if (unfinished) this.lines.at(-1).text += text.replace("\n", "");
        else this.lines.push({ text: text.replace("\n", ""), step, isError: false });
        unfinished = !text.endsWith("\n");
      }
      for (const text of errors ? errors.trimEnd().split("\n") : [])
        this.lines.push({ text, step, isError: true });
      unfinished &&= !errors;
    }
  }

  /** @param {number} index */
  step(index) {
    const [turn, phase, ms, kind, what, at, item, why, output, errors] = this.data.steps[index];
    const [words, waited] = [page.words, item === null ? undefined : this.item(item)];
    return {
      turn,
      phase: words[phase],
      ms,
      kind: words[kind],
      what: words[what],
      at,
      waited,
      why: words[why],
      output,
      errors,
    };
  }

  /** @param {number} index */
  item(index) {
    const [kind, what, at, queuedBy, queuedAt, leftAt, delay, referenced] = this.data.items[index];
    return {
      kind: page.words[kind],
      what: page.words[what],
      at,
      queuedBy,
      queuedAt,
      leftAt,
      delay,
      referenced,
    };
  }

  /**
   * For each queue: how many wait in it after a step, and the first few of them.
   * @param {number} step
   * @param {number} most
   */
  waiting(step, most) {
    const queues = page.words.map(() => ({ count: 0, first: [] }));
    const { items } = this.data;
    for (let index = 0; index < items.length; index += 1) {
      const row = items[index];
      if (row[3] > step || (row[5] !== null && row[5] <= step)) continue;
      const queue = queues[row[0]];
      queue.count += 1;
      if (queue.count <= most) queue.first.push(this.item(index));
    }
    return Object.fromEntries(
      queues.flatMap((queue, word) => (queue.count ? [[page.words[word], queue]] : [])),
    );
  }

  /**
   * How many lines have been printed by the end of a step.
   * @param {number} step
   */
  linesAfter(step) {
    return this.lines.findLastIndex((line) => line.step <= step) + 1;
  }

  /**
   * The first step of the next turn, or of this or the previous one.
   * @param {number} step
   * @param {1 | -1} direction
   */
  turnFrom(step, direction) {
    const steps = this.data.steps;
    const turn = steps[direction > 0 ? step : Math.max(0, step - 1)][0];
    const found = steps.findIndex((/** @type {number[]} */ row) =>
      direction > 0 ? row[0] > turn : row[0] === turn,
    );
    return found < 0 ? this.length - 1 : found;
  }
}
