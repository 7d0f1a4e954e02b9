// Draws the orders: what tells each from the others, what brings it about, and where they part.
/* global page, Run, byId, visible, element, prose, counted */
/* exported because, drawOrder, drawForks, drawMarks */
"use strict";

const MOST_FORKS = 4;
const MOST_LINES_IN_A_LABEL = 4;
const MOST_OF_A_LINE = 24;
/** How much of a long line is kept before and after a place where it differs from another. */
const [BEFORE_A_DIFFERENCE, AFTER_A_DIFFERENCE] = [6, 12];

/** @param {string[]} causes */
const because = (causes) => (causes.length > 0 ? `, when ${causes.join(", and ")}` : "");

/** A page that embeds this one may have numbered the orders. @param {number} order */
const numberOf = (order) => page.runs[order].number ?? order + 1;

/** Where two texts or two lists first differ, or -1. @type {(one: ArrayLike<string>, other: ArrayLike<string>) => number} */
function firstDifference(one, other) {
  for (let index = 0; index < Math.max(one.length, other.length); index += 1)
    if (one[index] !== other[index]) return index;
  return -1;
}

/** Keeps the start of a long line, and whatever tells it from its rivals. @type {(line: string, rivals: string[]) => string} */
function shortened(line, rivals) {
  if (line.length <= MOST_OF_A_LINE) return line.trim() ? line : "(empty line)";
  const characters = [...line];
  const places = [0, ...rivals.map((rival) => firstDifference(characters, [...rival]))];
  const isKept = (/** @type {number} */ index) =>
    places.some((place) => index >= place - BEFORE_A_DIFFERENCE && index < place + AFTER_A_DIFFERENCE);
  return characters
    .map((character, index) => (isKept(index) ? character : isKept(index - 1) ? "…" : ""))
    .join("");
}

/** All that an order prints, and then how it ends. @param {number} order */
function linesOf(order) {
  const run = new Run(order);
  const { error, ending } = run.data;
  const lines = run.lines.slice(0, run.reportStart).map((_, line) => run.line(line, Infinity).text);
  const isUsual = page.runs.every((other) => other.error || other.ending === ending);
  return [...lines, error ? error[0].replace(/^error: (uncaught )?/, "") : isUsual ? "the end" : ending];
}

/** For each order, its lines from where the first two orders part until it has parted from all. */
function tellingLines() {
  const outputs = page.runs.map((_, order) => linesOf(order));
  const partings = outputs.map((own) => outputs.map((other) => firstDifference(own, other)));
  const start = Math.min(...partings.flat().filter((line) => line >= 0));
  return outputs.map((own, order) => {
    const lines = own.slice(start, Math.max(...partings[order]) + 1);
    // A long label keeps only the lines at which another order parts from this one.
    const isKept = (/** @type {number} */ offset) =>
      lines.length <= MOST_LINES_IN_A_LABEL || partings[order].includes(start + offset);
    const pieces = lines.flatMap((line, offset) => {
      if (!isKept(offset)) return isKept(offset - 1) ? ["…"] : [];
      const rivals = outputs.filter((_, other) => partings[order][other] === start + offset);
      return shortened(
        line,
        rivals.map((rival) => rival[start + offset] ?? ""),
      );
    });
    return pieces.join(" → ");
  });
}

/** The labels, kept for as long as the page has the same runs. @type {WeakMap<object, string[]>} */
const labels = new WeakMap();

/** Draws what stays the same throughout one order. @param {Run} run */
function drawOrder(run) {
  const { node, cut, title, causes, schedule, real, ending } = run.data;
  byId("scrubber").max = run.length;
  if (page.findings) return;
  // The source's pane has the path.
  document.title = byId("title").textContent =
    `${visible(run.fileName(0).split("/").at(-1)) || "The command"} on ${real ? "real " : ""}Node ${node}`;
  const verdict =
    cut && real
      ? ending.replaceAll("`", "")
      : cut
        ? `This trace is cut after ${run.length} steps.`
        : page.verdict;
  byId("verdict").textContent = visible(verdict.replace(/\s*\n\s*/g, ": "));
  byId("order-choice").hidden = page.runs.length < 2;
  if (!labels.has(page.runs))
    labels.set(page.runs, page.sideBySide || page.runs.length < 2 ? [] : tellingLines());
  const telling = labels.get(page.runs);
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
    ...(schedule && !page.isEmbedded ? [" ", element("code", "", `--schedule ${schedule}`)] : []),
  );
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
