// Draws one step. Whatever comes from the program is only ever put into the page as text.
/* global page */
/* exported byId, draw, drawRun */
"use strict";

const QUEUES = {
  tick: "Ticks",
  promise: "Promise jobs",
  timer: "Timers",
  pool: "Thread pool",
  immediate: "Immediates",
  close: "Closing",
};
const MOST_IN_A_QUEUE = 8;
const MOST_FORKS = 4;
/** A long listing shows only this many lines around what matters, which keeps stepping quick. */
const WINDOW = 300;

const sourceLines = page.sources.map(([, text]) => text.replace(/\r?\n$/, "").split(/\r\n|\r|\n/));

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);

/** @param {string} text */
const visible = (text) =>
  text
    .slice(0, 2000)
    .replace(/[^\t\P{Cc}]|[\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

/** Sets what stands between backticks as code. @param {string} text */
const prose = (text) =>
  visible(text)
    .split("`")
    .map((part, i) => (i % 2 ? element("code", "", part) : part));

/** @param {[number, number]} place */
const where = ([file, line]) => (file === 0 ? `line ${line}` : `${page.sources[file][0]}:${line}`);

/** @type {(subject: { what: string, at: [number, number] }) => string} */
const named = ({ what, at }) => (at[1] ? `${what} at ${where(at)}` : what);

/** @type {(pane: HTMLElement, row: any) => void} */
function reveal(pane, row) {
  if (
    row &&
    (row.offsetTop < pane.scrollTop || row.offsetTop + row.offsetHeight > pane.scrollTop + pane.clientHeight)
  ) {
    pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
  }
}

/** @type {(run: Run, step: ReturnType<Run["step"]>) => void} */
function drawSource(run, { at, waited, kind }) {
  // Where a callback is written in the call that sets it, the step that queued it says more.
  const isInline = String(waited?.queuedAt) === String(at);
  const queuedAt = (isInline ? run.step(waited.queuedBy).at : waited?.queuedAt) ?? [0, 0];
  const [file, focus] = at[1] ? at : queuedAt;
  const first = Math.max(0, Math.min(focus - WINDOW / 2, sourceLines[file].length - WINDOW));
  const rows = sourceLines[file].slice(first, first + WINDOW).map((text, i) => {
    const is = (/** @type {number[]} */ place) => place[0] === file && place[1] === first + i + 1;
    const row = element(
      "div",
      `${is(queuedAt) ? "queuer" : ""} ${is(at) ? "running" : ""}`.trim(),
      visible(text),
    );
    row.dataset.number = String(first + i + 1);
    return row;
  });
  byId("file").textContent = visible(page.sources[file][0]);
  byId("source").replaceChildren(...rows);
  reveal(byId("source"), rows[kind === "main" ? 0 : focus - first - 1]);
}

/** @type {(run: Run, index: number) => void} */
function drawQueues(run, index) {
  const waiting = run.waiting(index, MOST_IN_A_QUEUE);
  const panes = Object.entries(QUEUES).map(([kind, title]) => {
    const { count, first } = waiting[kind] ?? { count: 0, first: [] };
    const rows = first.map((item) => {
      const words = `${kind === "timer" ? `${item.delay} ms: ` : ""}${named(item)}${item.referenced ? "" : " (unreferenced)"}`;
      return element("li", item.queuedBy === index ? "new" : "", ...prose(words));
    });
    if (count > first.length) rows.push(element("li", "more", `and ${count - first.length} more`));
    const pane = element("div", "", element("h3", "", title), element("ol", "", ...rows));
    pane.dataset.queue = kind;
    return pane;
  });
  byId("queues").replaceChildren(...panes);
}

/** @type {(run: Run, index: number) => void} */
function drawOutput(run, index) {
  const count = run.linesAfter(index);
  const first = Math.max(0, count - WINDOW);
  const rows = run.lines.slice(first, count).map(({ text, step, isError }, i) => {
    const row = element(
      "button",
      `${step === index ? "running" : ""} ${isError ? "error" : ""}`.trim(),
      visible(text),
    );
    Object.assign(row.dataset, { number: first + i + 1, step });
    row.title = `Go to step ${step + 1}`;
    return row;
  });
  byId("output").replaceChildren(...rows);
  reveal(byId("output"), rows.at(-1));
}

/** @type {(run: Run, index: number) => void} */
function drawForks(run, index) {
  // Orders that leave here for the same reason share a button, which leads to the likeliest.
  /** @type {Map<string, number>} */
  const ways = new Map();
  for (const [step, other] of run.data.forks) {
    const { title, causes } = page.runs[other];
    const way = `${title}${causes[0] ? `: when ${causes[0]}` : ""}`;
    if (step === index && !ways.has(way)) ways.set(way, other);
  }
  const others = [...ways];
  const buttons = others.slice(0, MOST_FORKS).map(([way, other]) => {
    const button = element("button", "", ...prose(`Order ${other + 1}, ${way}`));
    button.dataset.order = String(other);
    return button;
  });
  const more = others.length > MOST_FORKS ? ["and more in the list of orders"] : [];
  byId("forks").replaceChildren(
    ...(others.length
      ? [element("p", "", "◆ Node could have gone another way here."), ...buttons, ...more]
      : []),
  );
}

/** @type {(run: Run, index: number) => void} */
function draw(run, index) {
  const step = run.step(index);
  const { waited } = step;
  const isSetElsewhere = waited?.queuedAt[1] && String(waited.queuedAt) !== String(step.at);
  const setAt = isSetElsewhere ? `set at ${where(waited.queuedAt)} and ` : "";
  const cause = waited ? `, ${setAt}queued in step ${waited.queuedBy + 1}` : "";
  byId("running").replaceChildren(
    ...prose(
      `Running ${named(step)}${step.kind === "promise" && !step.at[1] ? " (line unknown)" : ""}${cause}.`,
    ),
  );
  byId("why").textContent = step.why;
  const turn = step.turn ? `turn ${step.turn}` : "before the loop";
  byId("position").textContent = `Step ${index + 1} of ${run.length}, ${turn}, ${step.ms.toFixed(1)} ms`;
  byId("scrubber").value = index + 1;
  for (const phase of byId("phases").children)
    phase.ariaCurrent = phase.dataset.phase === step.phase ? "step" : null;
  for (const id of ["first", "previous-turn", "back"]) byId(id).disabled = index === 0;
  for (const id of ["forward", "next-turn", "last"]) byId(id).disabled = index === run.length - 1;

  const { ending, keptAlive, neverRan } = run.data;
  const closing = [
    ending,
    keptAlive && `Kept the loop alive longest: ${keptAlive}.`,
    ...neverRan.map((/** @type {string} */ line) => `Never ran: ${line}.`),
  ];
  const shown = index === run.length - 1 ? closing.filter(Boolean) : [];
  byId("summary").replaceChildren(...shown.map((line) => element("p", "", ...prose(line))));
  drawForks(run, index);
  drawSource(run, step);
  drawQueues(run, index);
  drawOutput(run, index);
}

/** Draws what stays the same throughout one order. @param {Run} run */
function drawRun(run) {
  document.title = byId("title").textContent = `${visible(page.sources[0][0])} on Node ${page.node}`;
  const isCut = run.data.cut;
  byId("verdict").textContent = isCut ? `This trace is cut after ${run.length} steps.` : page.verdict;
  byId("order-choice").hidden = page.runs.length < 2;
  byId("order").replaceChildren(
    ...page.runs.map(({ title }, i) => new Option(`${i + 1}: ${title}`, String(i), false, i === run.index)),
  );
  byId("order").title = run.data.schedule ? `--schedule ${run.data.schedule}` : "";
  byId("scrubber").max = run.length;
  const marks = [...new Set(run.data.forks.map((/** @type {number[]} */ [step]) => step))].map((step) => {
    const mark = element("button", "", "◆");
    mark.style.left = `${(100 * step) / Math.max(1, run.length - 1)}%`;
    mark.title = mark.ariaLabel = `Node could have gone another way at step ${step + 1}`;
    mark.dataset.step = String(step);
    return mark;
  });
  byId("marks").replaceChildren(...marks);
}
