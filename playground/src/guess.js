// Lets a visitor put the lines of the output in order before the result is shown.
import { because, byId, element, prose } from "./dom.js";

/** @import { Report, Study } from "./answers.js" */

const MOST_LINES = 20;

/** The usual order's lines, sorted so as to give nothing away. None if there is nothing to guess. @param {Study} study */
export function linesToGuess({ run }) {
  const { lines, count } = run.outcome;
  if (count < 2 || count > MOST_LINES) return [];
  const [printed, sorted] = [0, 1].map(() => lines.map(({ text }) => text));
  const scramble = (/** @type {string} */ text) =>
    [...text].reduce((hash, c) => Math.imul(hash ^ c.charCodeAt(0), 0x5bd1e995) >>> 3, 1);
  sorted.sort((a, b) => scramble(a) - scramble(b));
  return sorted.length > 2 && String(sorted) === String(printed) ? sorted.reverse() : sorted;
}

/** @type {(guess: string[], report: Report) => [isRight: boolean, words: string]} */
export function judge(guess, { orders, complete, count }) {
  const rightLines = orders.map(({ outcome: { lines } }) => {
    const wrong = guess.findIndex((text, i) => text !== lines[i]?.text);
    return wrong < 0 ? guess.length : wrong;
  });
  const found = orders.findIndex(
    ({ outcome }, i) => rightLines[i] === guess.length && outcome.count === guess.length,
  );
  if (found === 0 && count === 1)
    return [true, complete ? "Right, and Node can print no other order." : "Right."];
  if (found === 0) return [true, "Right: that is the usual order. But it is not the only one."];
  if (found > 0) {
    const { title, causes } = orders[found];
    return [
      true,
      `Node can print that, though it is not the usual order. It is order ${found + 1}, ${[title, because(causes)].filter(Boolean).join(", ")}.`,
    ];
  }
  const line = Math.min(Math.max(0, ...rightLines), guess.length - 1);
  const verdict =
    complete && count === orders.length ? "Node never prints that" : "No order that was found is like that";
  return [
    false,
    `${verdict}. Your guess, ${guess.join(" → ")}, goes wrong at line ${line + 1}, "${guess[line]}".`,
  ];
}

/** @param {[isRight: boolean, words: string]} [judgement] */
export function drawJudgement([isRight, words] = [false, ""]) {
  byId("judgement").className = isRight ? "good" : "bad";
  byId("judgement").replaceChildren(...(words ? prose(words) : []));
}

/** @type {(lines: string[], placed: number[], onChange: (placed: number[]) => void) => void} */
export function drawGuess(lines, placed, onChange) {
  const hadFocus = document.activeElement?.matches("#unplaced *, #placed *");
  const button = (/** @type {number} */ line, /** @type {number[]} */ after) =>
    element("button", { className: "line", onclick: () => onChange(after) }, lines[line] || "(empty line)");
  const taken = placed.map((line) =>
    element(
      "li",
      {},
      button(
        line,
        placed.filter((other) => other !== line),
      ),
    ),
  );
  const left = [...lines.keys()]
    .filter((line) => !placed.includes(line))
    .map((line) => button(line, [...placed, line]));
  byId("placed").replaceChildren(...taken);
  byId("unplaced").replaceChildren(...left);
  byId("check").disabled = left.length > 0;
  if (hadFocus) (left[0] ?? byId("check")).focus();
}
