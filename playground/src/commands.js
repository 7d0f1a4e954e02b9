// The two questions that the playground asks of evloop, within limits that suit a page.
import { faultOf, run } from "./runner.js";

/** @import { Program, Reason, Study } from "./answers.js" */

const MOST_CHARACTERS = 64_000;
const LIMITS = ["--time-limit=2", "--max-steps=20000000", "--max-memory=256M"];
/** JavaScript recurses on the browser's own stack, which is small. This makes a `RangeError` come first. */
const JAVASCRIPT_LIMITS = ["--max-call-depth=2500"];
const FILES = { "example.txt": "hello from a file\n" };

/** @param {Program} program */
export const fileOf = ({ lang }) => `main.${lang}`;

/** @type {(program: Program, schedule: string, words: string[], signal: AbortSignal, onPart: (part: Study) => void) => Promise<void>} */
async function ask(program, schedule, words, signal, onPart) {
  const fault = await run({
    words: [
      ...["study", fileOf(program), ...words, `--node=${program.node}`, ...LIMITS],
      ...(program.lang === "el" ? [] : JAVASCRIPT_LIMITS),
      ...(schedule ? [`--schedule=${schedule}`] : []),
    ],
    files: { ...FILES, [fileOf(program)]: program.text },
    signal,
    // Each line is printed whole.
    onOutput: (line) => onPart(JSON.parse(line)),
  });
  if (fault) onPart({ faults: [fault] });
}

/**
 * Calls `onPart` with each part as it comes.
 * @type {(program: Program, schedule: string, signal: AbortSignal, onPart: (part: Study) => void) => void}
 */
export function study(program, schedule, signal, onPart) {
  const tooLong = `the playground takes at most ${MOST_CHARACTERS.toLocaleString("en")} characters`;
  if (program.text.length > MOST_CHARACTERS) onPart({ faults: [faultOf("limit", tooLong)] });
  else ask(program, schedule, [], signal, onPart);
}

/** @type {(program: Program, schedule: string, lines: number[], signal: AbortSignal, onReason: (reason: Reason) => void) => void} */
export function why(program, schedule, lines, signal, onReason) {
  ask(program, schedule, ["--why", ...lines.map(String)], signal, ({ why, faults }) =>
    onReason(why ?? { paragraphs: [`There is no answer: ${faults[0].message}.`] }),
  );
}
