// The trace that the page holds, and what follows from it at any step.
/* exported page, Run */
"use strict";

/** @typedef {[file: number, line: number]} Place */
/** @typedef {{ pieces: [step: number, text: string][], isError: boolean }} Line */

/**
 * @typedef {object} Page
 * @property {string} verdict
 * @property {string[]} words
 * @property {any[]} runs
 * @property {boolean} [sideBySide]
 * @property {boolean} [isEmbedded] It is set by a page around this one, whose reader has no command line.
 * @property {any[]} [findings] Those of a hunt. The runs are those of the chosen one, which `address` names.
 * @property {string} [summary]
 * @property {string} [address]
 */

/** @type {Page} */
const page = JSON.parse(document.getElementById("trace").textContent);

class Run {
  /** @type {string[][]} */
  #sourceLines = [];

  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.data = page.runs[index];
    this.length = this.data.steps.length;
    /** Several steps may each write a piece of one line. @type {Line[]} */
    this.lines = [];
    let isOpen = false;
    for (let step = 0; step < this.length; step += 1) {
      for (const [isError, piece] of this.step(step).printed) {
        for (const text of piece.match(/[^\n]*\n|[^\n]+/g) ?? []) {
          if (!isOpen || this.lines.at(-1).isError !== isError) this.lines.push({ pieces: [], isError });
          this.lines.at(-1).pieces.push([step, text.replace("\n", "")]);
          isOpen = !text.endsWith("\n");
        }
      }
    }
    /** The line at which the report of an uncaught error starts. */
    this.reportStart = this.data.error ? Math.max(0, this.lines.length - this.data.error[1]) : Infinity;
  }

  /** @param {number} file */
  fileName(file) {
    return page.words[this.data.sources[file]?.[0]] ?? "";
  }

  /** @param {number} file */
  sourceLines(file) {
    const text = page.words[this.data.sources[file]?.[1]] ?? "";
    return (this.#sourceLines[file] ??= text.replace(/\r?\n$/, "").split(/\r\n|\r|\n/));
  }

  /** @param {Place} place */
  where([file, line]) {
    return file === 0 ? `line ${line}` : `${this.fileName(file)}:${line}`;
  }

  /** @param {{ what: string, at: Place }} subject */
  named({ what, at }) {
    return at[1] ? `${what} at ${this.where(at)}` : what;
  }

  /** @param {number} index */
  step(index) {
    const [turn, phase, ms, kind, what, at, item, why, output, errors, mixed] = this.data.steps[index];
    const [words, waited] = [page.words, item === null ? undefined : this.item(item, index)];
    const [lane = 0, folded = 0, sent = ""] = this.data.real?.steps[index] ?? [];
    return {
      lane,
      folded,
      sent,
      turn,
      phase: words[phase],
      ms,
      kind: words[kind],
      what: words[what],
      at,
      waited,
      why: words[why],
      /** In the order of writing. @type {[isError: boolean, text: string][]} */
      printed: mixed ?? [[Boolean(errors), output + errors]],
    };
  }

  /**
   * As it is after a step.
   * @param {number} index
   * @param {number} step
   */
  item(index, step) {
    const [kind, what, at, queuedBy, queuedAt, , delay, endsReferenced, changes] = this.data.items[index];
    const toCome = changes.filter((/** @type {number} */ change) => change > step).length;
    const referenced = endsReferenced === (toCome % 2 === 0);
    return { kind: page.words[kind], what: page.words[what], at, queuedBy, queuedAt, delay, referenced };
  }

  /**
   * For each queue: how many wait in it after a step, and the first few of them.
   * @param {number} step
   * @param {number} most
   */
  waiting(step, most) {
    /** @type {{ count: number, first: ReturnType<Run["item"]>[] }[]} */
    const queues = [];
    const { items, real } = this.data;
    for (let index = 0; index < items.length; index += 1) {
      const row = items[index];
      if ((real?.items[index][1] ?? row[3]) > step || (row[5] !== null && row[5] <= step)) continue;
      if (real && real.steps[row[3]][0] !== real.steps[step][0]) continue;
      const queue = (queues[row[0]] ??= { count: 0, first: [] });
      queue.count += 1;
      if (queue.count <= most) queue.first.push(this.item(index, step));
    }
    return Object.fromEntries(queues.flatMap((queue, word) => [[page.words[word], queue]]));
  }

  /**
   * How many lines have been begun by the end of a step.
   * @param {number} step
   */
  linesAfter(step) {
    return this.lines.findLastIndex((line) => line.pieces[0][0] <= step) + 1;
  }

  /**
   * As much of a line as is there after a step, and the step that wrote the last of that.
   * @param {number} index
   * @param {number} step
   */
  line(index, step) {
    const { pieces, isError } = this.lines[index];
    const written = pieces.filter(([writer]) => writer <= step);
    return { text: written.map(([, text]) => text).join(""), writer: written.at(-1)[0], isError };
  }

  /**
   * The first step of the next turn, or of this or the previous one.
   * @param {number} step
   * @param {1 | -1} direction
   */
  turnFrom(step, direction) {
    const steps = this.data.steps;
    // Each lane counts its own turns.
    const turnOf = (/** @type {number} */ index) => `${steps[index][0]} ${this.data.real?.steps[index][0]}`;
    let found = Math.max(0, Math.min(this.length - 1, step + direction));
    while (found > 0 && steps[found + direction] && turnOf(found) === turnOf(found - 1)) found += direction;
    return found;
  }
}
