// Draws what the engine has found: the errors, and each order.
import { because, byId, capitalised, counted, element, prose } from "./dom.js";

/** @import { Fault, Order, Outcome, State, Study } from "./answers.js" */

const ORDERS_AT_ONCE = 12;
const LINES_AT_FIRST = 100;
const LINES_AT_A_PRESS = 1000;

/** @param {string} words */
const aside = (words) => element("p", { className: "aside" }, words);

/** The words of a report wrap, and its drawing of the source does not. @param {string} report */
export function reportOf(report) {
  const parts = report.trimEnd().split(/((?:^ *\d* [|].*\n?)+)/m);
  const drawing = (/** @type {string} */ text) =>
    element("span", { className: "drawing", tabIndex: 0 }, text);
  return element("pre", {}, ...parts.map((part, i) => (i % 2 ? drawing(part) : part)));
}

/** @type {(faults: Fault[], goTo: (place: [number, number]) => void) => void} */
export function drawFaults(faults, goTo) {
  const rowOf = (/** @type {Fault} */ { report, range }) =>
    element(
      "div",
      { className: "fault" },
      reportOf(report),
      range && element("button", { onclick: () => goTo(range[0]) }, `Go to line ${range[0][0]}`),
    );
  byId("faults").replaceChildren(...faults.filter(({ report }) => report).map(rowOf));
}

/** Only standard output can be asked about. @type {(outcome: Outcome, usual: Outcome, canAsk: boolean) => HTMLElement[]} */
function outputOf({ lines, count, failure, exit }, usual, canAsk) {
  let number = 0;
  const rowOf = (/** @type {Outcome["lines"][number]} */ { text, isError }, /** @type {number} */ index) => {
    const className = `line ${isError ? "error" : ""} ${text === usual.lines[index]?.text ? "" : "moved"}`;
    if (isError || !canAsk) return element("li", {}, element("span", { className }, text));
    number += 1;
    const button = element(
      "button",
      { className, tabIndex: number === 1 ? 0 : -1, ariaLabel: text.trim() ? null : "empty line" },
      text,
    );
    button.dataset.line = String(number);
    return element("li", {}, button);
  };
  const [list, rest] = [element("ol", { className: "output", ariaLabel: "Output" }), element("div", {})];
  const extend = (/** @type {number} */ most) => {
    const start = list.children.length;
    list.append(...lines.slice(start, start + most).map((line, offset) => rowOf(line, start + offset)));
    const more = counted(count - list.children.length, "more line");
    const onclick = () => {
      extend(LINES_AT_A_PRESS);
      const next = /** @type {HTMLElement} */ (list.children[start + most].firstElementChild);
      Object.assign(next, { tabIndex: 0 }).focus();
    };
    if (count === list.children.length) return void Object.assign(rest, { hidden: true, textContent: "" });
    rest.replaceChildren(
      lines.length > list.children.length
        ? element("button", { className: "more-lines", onclick }, `Show ${more}`)
        : aside(`and ${more}`),
    );
  };
  extend(LINES_AT_FIRST);
  const report = failure && Object.assign(reportOf(failure.report), { className: "error" });
  // Node has no such report or exit code unless it crashes. Any other report explains the output, so it leads.
  const isOfNode = !failure || failure.kind === "crash";
  const isReportFirst = !isOfNode || count > LINES_AT_FIRST;
  return [
    isReportFirst && report,
    isReportFirst && report && element("h4", {}, "Output until then"),
    count > 0 ? list : aside("No output."),
    rest,
    !isReportFirst && report,
    isOfNode && exit !== 0 && aside(`Exit code ${exit}.`),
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
    const title = element(
      "h3",
      {},
      run.failure && run.failure.kind !== "crash" ? "Why it was stopped" : "Output",
    );
    const heading = element("div", { className: "heading" }, title);
    const card = element("article", { className: "order" }, heading, ...outputOf(run, run, false));
    return byId("orders").replaceChildren(card);
  }
  const { orders, count } = report;
  const shown = Math.max(most, orders.findIndex(({ schedule }) => schedule === state.order) + 1);
  const cards = orders.slice(0, shown).map((order, index) => cardOf(order, index, orders));
  const showMore = () => {
    drawOrders(study, state, shown + 4 * ORDERS_AT_ONCE);
    byId("orders").children[shown].querySelector("button").focus();
  };
  const neverRan = (/** @type {string} */ line) =>
    element("p", { className: "aside never-ran" }, ...prose(`Never ran: ${line}.`));
  cards[0].append(...run.neverRan.map(neverRan));
  const rest = counted(count - cards.length, "more order");
  if (orders.length > shown)
    cards.push(element("button", { id: "more", onclick: showMore }, `Show more: there are ${rest}`));
  else if (count > orders.length)
    cards.push(aside(`The playground lists the likeliest, and leaves out ${rest}.`));
  byId("orders").replaceChildren(...cards);
  markChoices(state);
}

/** What is left of another program's result would only mislead. */
export function clearOrders() {
  byId("orders").replaceChildren();
  byId("hint").hidden = byId("steps").hidden = true;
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
