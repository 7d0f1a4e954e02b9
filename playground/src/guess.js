// Lets a visitor put the lines of the output in order before the result is shown.
import { because, byId, element, isRepeat, prose } from "./dom.js";

/** @import { Report, Study } from "./answers.js" */
/** @typedef {[tone: "good" | "bad" | "unsure", words: string]} Judgement */

const MOST_LINES = 20;

/** The usual order's lines, sorted so as to give nothing away. None if there is nothing to guess. @param {Study} study */
export function linesToGuess({ run, report }) {
  const { lines, count } = report?.orders[0]?.outcome ?? run;
  if (count < 2 || count > MOST_LINES) return [];
  const [printed, sorted] = [0, 1].map(() => lines.map(({ text }) => text));
  const scramble = (/** @type {string} */ text) =>
    [...text].reduce((hash, c) => Math.imul(hash ^ c.charCodeAt(0), 0x5bd1e995) >>> 3, 1);
  sorted.sort((a, b) => scramble(a) - scramble(b));
  return sorted.length > 2 && String(sorted) === String(printed) ? sorted.reverse() : sorted;
}

/** A guess is called wrong only with a proof. @type {(guess: string[], report: Report) => Judgement} */
export function judge(guess, { orders, gaps, count }) {
  if (count === 0) return ["unsure", "Not judged: evloop could not follow this program to its end."];
  const rightLines = orders.map(({ outcome: { lines } }) => {
    const wrong = guess.findIndex((text, i) => text !== lines[i]?.text);
    return wrong < 0 ? guess.length : wrong;
  });
  const found = orders.findIndex(
    ({ outcome }, i) => rightLines[i] === guess.length && outcome.count === guess.length,
  );
  const [doubt, yours] = [gaps.find(({ isOfEffort }) => !isOfEffort), `Your guess, ${guess.join(" → ")},`];
  if (doubt || (found < 0 && (gaps.length > 0 || count > orders.length))) {
    const why = (doubt ?? gaps[0])?.words ?? "the playground lists only the likeliest";
    return [
      "unsure",
      `Not judged. ${yours} is ${found < 0 ? "not " : ""}among the orders below, but the search is incomplete: ${why}.`,
    ];
  }
  if (found === 0 && count === 1)
    return ["good", gaps.length === 0 ? "Right, and Node can print no other order." : "Right."];
  if (found === 0) return ["good", "Right: that is the usual order. But it is not the only one."];
  if (found > 0) {
    const { title, causes } = orders[found];
    return [
      "good",
      `Node can print that, though it is not the usual order. It is order ${found + 1}, ${[title, because(causes)].filter(Boolean).join(", ")}.`,
    ];
  }
  const line = Math.min(Math.max(0, ...rightLines), guess.length - 1);
  return ["bad", `Node never prints that. ${yours} goes wrong at line ${line + 1}, "${guess[line]}".`];
}

/** @param {Judgement} [judgement] */
export function drawJudgement([tone, words] = ["unsure", ""]) {
  byId("judgement").className = tone;
  byId("judgement").replaceChildren(...(words ? prose(words) : []));
}

/** @type {(lines: string[], placed: number[], onChange: (placed: number[]) => void) => void} */
export function drawGuess(lines, placed, onChange) {
  const hadFocus = document.activeElement?.matches("#unplaced *, #placed *");
  const tile = (/** @type {number} */ line, /** @type {object} */ properties) =>
    element("button", { className: "line", ...properties }, lines[line] || "(empty line)");
  const takeBack = (/** @type {number} */ line) => (/** @type {MouseEvent} */ event) => {
    if (!isRepeat(event)) onChange(placed.filter((other) => other !== line));
  };
  const offer = (/** @type {number} */ line) =>
    tile(line, { disabled: placed.includes(line), onclick: () => onChange([...placed, line]) });
  byId("placed").replaceChildren(
    ...placed.map((line) => element("li", {}, tile(line, { onclick: takeBack(line) }))),
  );
  byId("unplaced").replaceChildren(...[...lines.keys()].map(offer));
  byId("check").disabled = placed.length < lines.length;
  if (hadFocus) (byId("unplaced").querySelector(":enabled") ?? byId("check")).focus();
}
