// Draws the orders: what tells each from the others, what brings it about, and where they part.
/* global page, byId, visible, element, prose, counted */
/* exported because, drawOrder, drawForks, drawMarks */
"use strict";

const MOST_FORKS = 4;
const MOST_LINES_IN_A_LABEL = 4;
const MOST_OF_A_LINE = 24;

/** @param {string[]} causes */
const because = (causes) => (causes.length > 0 ? `, when ${causes.join(", and ")}` : "");

/** A page that embeds this one may have numbered the orders. @param {number} order */
const numberOf = (order) => page.runs[order].number ?? order + 1;

/** For each order, its lines from where the first two orders part until it has parted from all. */
function tellingLines() {
  /** @type {string[][]} */
  const outputs = page.runs.map(({ steps, error }) => {
    const text = steps.map((/** @type {any[]} */ row) => row[8] + (error ? "" : row[9])).join("");
    return [
      ...(text.match(/[^\n]*\n|[^\n]+/g) ?? []),
      error ? error[0].replace(/^error: (uncaught )?/, "") : "the end",
    ];
  });
  const partings = outputs.map((own) =>
    outputs.map((other) => own.findIndex((line, i) => line !== other[i])).filter((line) => line >= 0),
  );
  const start = Math.min(...partings.flat());
  return outputs.map((own, order) => {
    const lines = own
      .slice(start, Math.max(-1, ...partings[order]) + 1)
      .map((line) => (line.length > MOST_OF_A_LINE ? `${line.slice(0, MOST_OF_A_LINE)}…` : line.trim()));
    if (lines.length > MOST_LINES_IN_A_LABEL) lines.splice(1, lines.length - MOST_LINES_IN_A_LABEL, "…");
    return lines.join(" → ");
  });
}

/** Draws what stays the same throughout one order. @param {Run} run */
function drawOrder(run) {
  const { node, cut, title, causes, schedule } = run.data;
  document.title = byId("title").textContent = `${visible(run.fileName(0))} on Node ${node}`;
  const verdict = cut ? `This trace is cut after ${run.length} steps.` : page.verdict;
  byId("verdict").textContent = visible(verdict.replace(/\s*\n\s*/g, ": "));
  byId("order-choice").hidden = page.runs.length < 2;
  const telling = page.sideBySide || page.runs.length < 2 ? [] : tellingLines();
  const label = (/** @type {number} */ order) => {
    const kind = page.runs[order].title;
    return visible(`${numberOf(order)}: ${telling[order] ? `${telling[order]} (${kind})` : kind}`);
  };
  byId("order").replaceChildren(
    ...page.runs.map((_, order) => new Option(label(order), String(order), false, order === run.index)),
  );
  byId("causes").hidden = page.sideBySide || (page.runs.length < 2 && causes.length === 0);
  byId("causes").replaceChildren(
    ...prose(`Order ${numberOf(run.index)}, ${title}${because(causes)}.`),
    ...(schedule ? [" ", element("code", "", `--schedule ${schedule}`)] : []),
  );
  byId("scrubber").max = run.length;
  drawMarks(run);
}

/** Marks that would overlap become one, which leads to each of its steps in turn. @param {Run} run */
function drawMarks(run) {
  const marks = byId("marks");
  const steps = [...new Set(run.data.forks.map((/** @type {number[]} */ [step]) => step))];
  const share = (/** @type {number} */ step) => step / Math.max(1, run.length - 1);
  const least = parseFloat(getComputedStyle(marks).getPropertyValue("--mark")) / marks.clientWidth;
  /** @type {number[][]} */
  const groups = [];
  for (const step of steps.sort((a, b) => a - b)) {
    if (groups.length > 0 && share(step) - share(groups.at(-1)[0]) < least) groups.at(-1).push(step);
    else groups.push([step]);
  }
  const buttons = groups.map((group) => {
    const mark = element("button", "", "◆");
    mark.style.left = `${100 * share(group[0])}%`;
    const numbers = group.map((step) => step + 1).join(", ");
    mark.title = mark.ariaLabel = `Node could have gone another way at step ${numbers}`;
    mark.dataset.steps = group.join();
    return mark;
  });
  marks.replaceChildren(...buttons);
}

/** @type {(run: Run, index: number) => void} */
function drawForks(run, index) {
  /** @type {number[][]} */
  const here = page.sideBySide
    ? []
    : run.data.forks.filter((/** @type {number[]} */ [step]) => step === index);
  const buttons = here.slice(0, MOST_FORKS).map(([, other]) => {
    const { title, causes } = page.runs[other];
    const button = element("button", "", ...prose(`Order ${numberOf(other)}, ${title}${because(causes)}`));
    button.dataset.order = String(other);
    return button;
  });
  const rest = here.length - buttons.length;
  byId("forks").replaceChildren(
    ...(here.length > 0 ? [element("p", "", "◆ Node could have gone another way here.")] : []),
    ...buttons,
    ...(rest > 0 ? [element("p", "", `and ${counted(rest, "more order")} in the list above`)] : []),
  );
}
