// Two runs side by side, for `explain --diff`.
/* global page, Run, byId, element, prose, visible, because, fillListing, reveal */
/* exported drawComparison, partingStep */
"use strict";

/** How many steps of each run are listed around the current one. */
const STEPS_LISTED = 200;

const compared = page.sideBySide ? [new Run(0), new Run(1)] : [];

/** The first step at which the two differ, if they do. One of them may have ended before it. */
const partingStep = () =>
  compared[1].data.forks.length > 0 ? Math.max(...compared.map((run) => run.data.forks[0][0])) : undefined;

/** @type {(run: Run, index: number, isCurrent: boolean) => HTMLElement} */
function rowOf(run, index, isCurrent) {
  const step = run.step(index);
  const printed = step.printed
    .map(([, text]) => text)
    .join("")
    .trim()
    .split("\n")[0];
  const words = element("span", "", ...prose(`${run.named(step)}, ${step.ms.toFixed(1)} ms`));
  if (printed) words.append(" ", element("q", "", visible(printed.slice(0, 60))));
  const row = element(
    "button",
    `${isCurrent ? "running" : ""} ${index === partingStep() ? "parting" : ""}`,
    words,
  );
  Object.assign(row.dataset, { number: index + 1, step: index, run: run.index });
  return Object.assign(row, { tabIndex: -1 });
}

/** @type {(run: Run) => HTMLElement} */
function columnOf({ data: { title, causes, schedule } }) {
  const heading = element("h2", "", ...prose(title[0].toUpperCase() + title.slice(1) + because(causes)));
  const isNamed = !schedule || title.includes(schedule);
  const listing = Object.assign(element("div", "listing"), { tabIndex: 0, role: "group", ariaLabel: title });
  return element(
    "section",
    "",
    heading,
    element("p", "schedule", isNamed ? "" : `--schedule ${schedule}`),
    listing,
  );
}

/** @type {(shown: Run, current: number) => void} */
function drawComparison(shown, current) {
  const pane = byId("comparison");
  pane.hidden = !page.sideBySide;
  if (pane.hidden) return;
  if (pane.children.length === 0) {
    const parting = partingStep();
    const words =
      parting === undefined ? "Both runs take the same steps." : `◆ The runs part at step ${parting + 1}.`;
    pane.append(element("p", "", words), ...compared.map(columnOf));
  }
  for (const run of compared) {
    const list = pane.querySelectorAll(".listing")[run.index];
    const first = Math.max(0, Math.min(current - STEPS_LISTED / 2, run.length - STEPS_LISTED));
    const part = { first, end: Math.min(first + STEPS_LISTED, run.length), count: run.length, noun: "step" };
    const rows = fillListing(/** @type {HTMLElement} */ (list), part, (step) =>
      rowOf(run, step, run.index === shown.index && step === current),
    );
    list.parentElement.ariaCurrent = run.index === shown.index ? "true" : null;
    reveal(list, rows[current - first] ?? rows.at(-1));
  }
}
