// Draws what the engine has found: the errors, the verdict, each order, and the answer to "why".
import { because, byId, capitalised, counted, element, prose } from "./dom.js";

/** @import { Fault, Order, Outcome, State, Study } from "./answers.js" */

const ORDERS_AT_ONCE = 12;

/** @type {(faults: Fault[], goTo: (place: [number, number]) => void) => void} */
export function drawFaults(faults, goTo) {
  const rows = faults.map(({ report, range }) =>
    element(
      "div",
      { className: "fault" },
      element("pre", {}, report.trimEnd()),
      range && element("button", { onclick: () => goTo(range[0]) }, `Go to line ${range[0][0]}`),
    ),
  );
  byId("faults").replaceChildren(...rows);
}

/** @type {(kind: string, badge: string, words?: string) => void} */
export function drawVerdict(kind, badge, words = "") {
  byId("verdict").replaceChildren(
    element("strong", { className: `badge ${kind}` }, badge),
    " ",
    ...prose(words),
  );
}

/** @param {Study} study */
export function drawVerdictOf({ faults, report }) {
  if (faults)
    return drawVerdict(
      "bad",
      counted(faults.length, "error"),
      faults[0].message.replace(/^error: /, "").split("\n")[0],
    );
  if (!report) return drawVerdict("", "Searching", "This is the usual order. There may be others.");
  // The report of a run that was stopped is drawn with that run.
  const words = report.headline.split(":\n\n")[0].replace("\n", " ").replace(/\.?$/, ".");
  if (!report.complete) return drawVerdict("race", "Incomplete", words);
  if (report.count === 1) return drawVerdict("good", "Guaranteed", words);
  drawVerdict("race", "Race", words);
}

/** Only standard output can be asked about. @type {(outcome: Outcome, usual: Outcome, canAsk: boolean) => HTMLElement[]} */
function outputOf({ lines, count, error, exit }, usual, canAsk) {
  let number = 0;
  const rows = lines.map(({ text, isError }, i) => {
    const className = `line ${isError ? "error" : ""} ${text === usual.lines[i]?.text ? "" : "moved"}`;
    if (isError || !canAsk) return element("li", {}, element("span", { className }, text));
    number += 1;
    const button = element(
      "button",
      { className, tabIndex: number === 1 ? 0 : -1, ariaLabel: text.trim() ? null : "empty line" },
      text,
    );
    button.dataset.line = String(number);
    return element("li", {}, button);
  });
  const aside = (/** @type {string} */ words) => element("p", { className: "aside" }, words);
  return [
    count > 0 ? element("ol", { className: "output", ariaLabel: "Output" }, ...rows) : aside("No output."),
    count > lines.length && aside(`and ${counted(count - lines.length, "more line")}`),
    error && element("pre", { className: "error" }, error.report.trimEnd()),
    exit !== 0 && aside(`Exit code ${exit}.`),
  ];
}

/** @type {(order: Order, index: number, orders: Order[]) => HTMLElement} */
function cardOf({ title, schedule, causes, outcome }, index, orders) {
  const name = orders.length > 1 ? `${index + 1}. ${capitalised(title)}` : "Output";
  const button = element(
    "button",
    { className: "step-through", ariaLabel: `Step through order ${index + 1}` },
    "Step through",
  );
  const card = element(
    "article",
    { className: "order" },
    element("div", { className: "heading" }, element("h3", {}, name), button),
    causes.length > 0 && element("p", { className: "causes" }, ...prose(`${capitalised(because(causes))}.`)),
    ...outputOf(outcome, orders[0].outcome, true),
  );
  card.dataset.schedule = schedule;
  return card;
}

/** @type {(study: Study, state: State, most?: number) => void} */
export function drawOrders(study, state, most = ORDERS_AT_ONCE) {
  const { run, report } = study;
  byId("hint").hidden = !report?.orders.some(({ outcome }) => outcome.count > 1);
  if (!report?.orders.length) {
    const stopped = !run.outcome.error && report?.headline.split(":\n\n")[1];
    const card = element(
      "article",
      { className: "order" },
      element(
        "div",
        { className: "heading" },
        element("h3", {}, run.cut ? "The start of the output" : "Output"),
      ),
      ...outputOf(run.outcome, run.outcome, false),
      stopped && element("pre", { className: "error" }, stopped.trimEnd()),
    );
    return byId("orders").replaceChildren(card);
  }
  const { orders, count } = report;
  const shown = Math.max(most, orders.findIndex(({ schedule }) => schedule === state.order) + 1);
  const cards = orders.slice(0, shown).map((order, index) => cardOf(order, index, orders));
  const showMore = () => {
    drawOrders(study, state, shown + 4 * ORDERS_AT_ONCE);
    byId("orders").children[shown].querySelector("button").focus();
  };
  const rest = counted(count - cards.length, "more order");
  if (orders.length > shown)
    cards.push(element("button", { id: "more", onclick: showMore }, `Show more: there are ${rest}`));
  else if (count > orders.length)
    cards.push(element("p", { className: "aside" }, ...prose(`\`evloop explore --all\` lists ${rest}.`)));
  byId("orders").replaceChildren(...cards);
  markChoices(state);
}

/** Changes no element, so the focus stays where it is. @param {State} state */
export function markChoices({ order, asked }) {
  const cards = byId("orders").querySelectorAll("[data-schedule]");
  for (const [index, card] of cards.entries()) {
    const isChosen = order ? card.dataset.schedule === order : index === 0;
    card.ariaCurrent = isChosen && cards.length > 1 ? "true" : null;
    for (const line of card.querySelectorAll("[data-line]"))
      line.ariaPressed = isChosen && asked.includes(Number(line.dataset.line));
  }
}

/** @type {(paragraphs: string[], canShow: (schedule: string) => boolean, show: (schedule: string) => void) => void} */
export function drawWhy(paragraphs, canShow, show) {
  const rows = paragraphs.map((words) => {
    const schedule = words.match(/^\s*--schedule (\S+)$/)?.[1];
    return schedule && canShow(schedule)
      ? element("button", { onclick: () => show(schedule) }, "Step through that order")
      : element("p", {}, ...prose(words));
  });
  byId("why").hidden = rows.length === 0;
  byId("answer").replaceChildren(...rows);
}

/** One line of each order is a stop for Tab, and the arrows reach the others. @param {KeyboardEvent} event */
export function moveAmongLines(event) {
  const line = /** @type {HTMLElement} */ (event.target);
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!direction || !line.dataset.line) return;
  event.preventDefault();
  const next = line.closest("ol").querySelector(`[data-line="${Number(line.dataset.line) + direction}"]`);
  if (!(next instanceof HTMLElement)) return;
  [line.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}
