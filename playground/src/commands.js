// The two commands of evloop that the playground uses, within limits that suit a page.
import { run } from "./runner.js";

/** @import { Program, Study } from "./answers.js" */

const MOST_CHARACTERS = 64_000;
const LIMITS = ["--time-limit=2", "--max-steps=20000000", "--max-memory=256M"];
/** JavaScript recurses on the browser's own stack, which is small. This makes a `RangeError` come first. */
const JAVASCRIPT_LIMITS = ["--max-call-depth=2500"];
const FILES = { "example.txt": "hello from a file\n" };

/** @param {Program} program */
export const fileOf = ({ lang }) => `main.${lang}`;

/** @type {(command: string[], program: Program, schedule: string) => { words: string[], files: Record<string, string> }} */
const jobOf = ([name, ...operands], program, schedule) => ({
  words: [
    ...[name, fileOf(program), ...operands, `--node=${program.node}`, ...LIMITS],
    ...(program.lang === "el" ? [] : JAVASCRIPT_LIMITS),
    ...(schedule ? [`--schedule=${schedule}`] : []),
  ],
  files: { ...FILES, [fileOf(program)]: program.text },
});

/** @type {(report: string) => Study} */
const failure = (report) => ({ faults: [{ message: report, report, range: null }] });

/**
 * Calls `onPart` with each part as it comes.
 * @type {(program: Program, schedule: string, signal: AbortSignal, onPart: (part: Study) => void) => Promise<void>}
 */
export async function study(program, schedule, signal, onPart) {
  if (program.text.length > MOST_CHARACTERS)
    return onPart(
      failure(`error: the playground takes at most ${MOST_CHARACTERS.toLocaleString("en")} characters`),
    );
  // Each line is printed whole.
  const onOutput = (/** @type {string} */ line) => onPart(JSON.parse(line));
  const ending = await run({ ...jobOf(["study"], program, schedule), signal, onOutput });
  if (ending?.stderr) onPart(failure(ending.stderr));
}

/** Gives paragraphs. @type {(program: Program, schedule: string, lines: number[], signal: AbortSignal) => Promise<string[] | undefined>} */
export async function why(program, schedule, lines, signal) {
  const ending = await run({
    ...jobOf(["why", ...lines.map((line) => `#${line}`)], program, schedule),
    signal,
  });
  return ending && (ending.stdout + ending.stderr).trim().split("\n\n");
}
