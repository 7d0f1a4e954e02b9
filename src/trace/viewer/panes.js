// Draws one step.
/* global byId, visible, element, prose, counted, fillListing, reveal, drawForks */
/* exported draw */
"use strict";

const QUEUES = {
  tick: "Ticks",
  promise: "Promise jobs",
  timer: "Timers",
  pool: "Thread pool",
  socket: "Sockets and ports",
  immediate: "Immediates",
  close: "Closing",
};
const MOST_IN_A_QUEUE = 8;
/** A long listing shows only this many lines around what matters, which keeps stepping quick. */
const WINDOW = 300;

/** @type {(run: Run, step: ReturnType<Run["step"]>) => void} */
function drawSource(run, { at, waited, kind }) {
  // Where a callback is written in the call that sets it, the step that queued it says more.
  const isInline = String(waited?.queuedAt) === String(at);
  const queuedAt = (isInline ? run.step(waited.queuedBy).at : waited?.queuedAt) ?? [0, 0];
  const [file, focus] = at[1] ? at : queuedAt;
  const lines = run.sourceLines(file);
  const first = Math.max(0, Math.min(focus - WINDOW / 2, lines.length - WINDOW));
  const part = { first, end: Math.min(first + WINDOW, lines.length), count: lines.length, noun: "line" };
  const rows = fillListing(byId("source"), part, (line) => {
    const is = (/** @type {number[]} */ place) => place[0] === file && place[1] === line + 1;
    const row = element(
      "div",
      `${is(queuedAt) ? "queuer" : ""} ${is(at) ? "running" : ""}`,
      visible(lines[line]),
    );
    row.dataset.number = String(line + 1);
    return row;
  });
  byId("file").title = byId("file").textContent = visible(run.fileName(file));
  reveal(byId("source"), rows[kind === "main" ? 0 : focus - first - 1]);
}

/** @type {(run: Run, index: number) => void} */
function drawQueues(run, index) {
  const waiting = run.waiting(index, MOST_IN_A_QUEUE);
  // The model keeps no queue of sockets.
  const queues = Object.entries(QUEUES).filter(([kind]) => kind !== "socket" || run.data.real);
  const panes = queues.map(([kind, title]) => {
    const { count, first } = waiting[kind] ?? { count: 0, first: [] };
    const rows = first.map((item) => {
      const words = `${kind === "timer" ? `${item.delay} ms: ` : ""}${run.named(item)}${item.referenced ? "" : " (unreferenced)"}`;
      return element("li", item.queuedBy === index ? "new" : "", ...prose(words));
    });
    if (count > first.length) rows.push(element("li", "more", `and ${count - first.length} more`));
    const heading = element("h3", "", count > 1 ? `${title} (${count})` : title);
    const pane = element("div", "", heading, element("ol", "", ...rows));
    pane.dataset.queue = kind;
    return pane;
  });
  // A queue may be scrolled out of sight, and this count never is.
  const total = Object.values(waiting).reduce((sum, { count }) => sum + count, 0);
  byId("queue-count").textContent = total > 0 ? `: ${total.toLocaleString("en")}` : "";
  byId("queues").replaceChildren(...panes);
}

/** @type {(run: Run, index: number) => void} */
function drawOutput(run, index) {
  const count = run.linesAfter(index);
  const hasFailed = count > run.reportStart;
  const first = Math.min(Math.max(0, count - WINDOW), run.reportStart);
  const pane = byId("output");
  const part = { first, end: Math.min(first + WINDOW, count), count, noun: "line" };
  const rows = fillListing(pane, part, (line) => {
    const { text, writer, isError } = run.line(line, index);
    const classes = [writer === index && "running", isError && "error", line > run.reportStart && "drawn"];
    const row = element("button", classes.filter(Boolean).join(" "), visible(text));
    Object.assign(row.dataset, { number: line + 1, step: writer });
    // The arrows reach every step, so the lines are not hundreds of stops for Tab.
    return Object.assign(row, { title: `Go to step ${writer + 1}`, tabIndex: -1 });
  });
  pane.style.setProperty("--digits", `${Math.max(2, String(count).length)}ch`);
  byId("output-count").textContent = count > 0 ? `, ${counted(count, "line")}` : "";
  // What an error says is at the start of its report.
  pane.scrollTop = hasFailed ? rows[run.reportStart - first].offsetTop : pane.scrollHeight;
}

/** @type {(run: Run) => HTMLElement[]} */
function summaryOf({ data: { error, ending, keptAlive, neverRan } }) {
  const closing = [
    ending,
    keptAlive && `Kept the loop alive longest: ${keptAlive}.`,
    ...neverRan.map((/** @type {string} */ line) => `Never ran: ${line}.`),
  ];
  return [
    ...(error ? [element("p", "error", visible(error[0]))] : []),
    ...closing.filter(Boolean).map((line) => element("p", "", ...prose(line))),
  ];
}

/** @type {(run: Run, index: number) => void} */
function draw(run, index) {
  const step = run.step(index);
  const { waited } = step;
  const isSetElsewhere = waited?.queuedAt[1] && String(waited.queuedAt) !== String(step.at);
  const setAt = isSetElsewhere ? `set at ${run.where(waited.queuedAt)} and ` : "";
  const cause = waited ? `, ${setAt}queued in step ${waited.queuedBy + 1}` : "";
  const lane = run.data.real?.lanes.length > 1 ? ` in ${run.data.real.lanes[step.lane]}` : "";
  byId("running").replaceChildren(
    ...prose(
      `Running ${run.named(step)}${step.kind === "promise" && !step.at[1] ? " (line unknown)" : ""}${lane}${cause}.`,
    ),
  );
  const folded =
    step.folded > 0 ? ` Folded before it: ${counted(step.folded, "step")} with none of your code.` : "";
  const sent = step.sent
    ? ` It prints “${step.sent.trimEnd().replaceAll("\n", " ")}”, for its parent to read.`
    : "";
  byId("why").replaceChildren(...prose(step.why + folded + sent));
  const turn = step.turn ? `turn ${step.turn}` : "before the loop";
  byId("position").textContent = `Step ${index + 1} of ${run.length}, ${turn}, ${step.ms.toFixed(1)} ms`;
  byId("scrubber").value = index + 1;
  for (const phase of byId("phases").children)
    phase.ariaCurrent = phase.dataset.phase === step.phase ? "step" : null;
  // A button that is truly disabled would lose the focus, and in Firefox swallow every key.
  for (const id of ["first", "previous-turn", "back"]) byId(id).ariaDisabled = index === 0;
  for (const id of ["forward", "next-turn", "last"]) byId(id).ariaDisabled = index === run.length - 1;

  byId("summary").replaceChildren(...(index === run.length - 1 ? summaryOf(run) : []));
  drawForks(run, index);
  byId("notes").scrollTop = 0;
  drawSource(run, step);
  drawQueues(run, index);
  drawOutput(run, index);
}
