// The headline, which says what happened, and beneath it why a search is no proof.
import { byId, capitalised, counted, element, prose, sentence } from "./dom.js";
import { reportOf } from "./results.js";

/** @import { Failure, Fault, Gap, Report, Study } from "./answers.js" */

/**
 * @typedef {object} Verdict
 * @property {"" | "good" | "race" | "bad" | "unsure"} tone
 * @property {string} badge
 * @property {string} words
 * @property {Failure} [failure] The one that the words tell of.
 * @property {Gap[]} [gaps]
 */

/** @type {Record<Failure["kind"], [tone: Verdict["tone"], badge: string]>} */
const BADGES = {
  crash: ["bad", "Crash"],
  wait: ["bad", "Stuck"],
  refusal: ["unsure", "Refused"],
  limit: ["unsure", "Limit"],
};
/** JavaScript's errors that may be the playground's doing, by a part of their message. */
const EXCUSES = Object.entries({
  "RangeError: Maximum call stack size exceeded":
    "The playground has room for about 900 nested calls, and Node for about 10,000.",
  "Error: Cannot find module": "The playground has Node's own modules, and no packages.",
});

/** Whether evloop ended the usual run, and so knows nothing of what Node does after that. @param {Study} study */
const wasStopped = ({ run }) => ["refusal", "limit"].includes(run?.failure?.kind);

/** evloop keeps its small letter. @param {string} words */
const opening = (words) => (words.startsWith("evloop") ? words : capitalised(words));

/** @type {(faults: Fault[]) => Verdict} */
function verdictOfFaults(faults) {
  const [{ kind, message }] = faults;
  const words = sentence(opening(message.split("\n")[0]));
  if (kind) return { tone: "unsure", badge: kind === "limit" ? "Limit" : "No engine", words };
  return { tone: "bad", badge: counted(faults.length, "error"), words };
}

/** @param {Report} report */
function extentOf({ node, count, gaps }) {
  const orders = count === 1 ? "One order" : counted(count, "order");
  if (gaps.length > 0) return `${orders} found on Node ${node}, but the search is incomplete:`;
  return count === 1
    ? `One order on Node ${node}, guaranteed.`
    : `${orders} on Node ${node}. There is no other.`;
}

/** @type {(report: Report, isJavaScript: boolean) => Verdict} */
function verdictOfFailure(report, isJavaScript) {
  const { node, count, gaps, failing, failure } = report;
  const [tone, badge] = BADGES[failure.kind];
  const excuse = EXCUSES.find(([cue]) => isJavaScript && failure.message.includes(cue))?.[1];
  const remark = failure.remark && sentence(capitalised(failure.remark.replaceAll("`", "")));
  const what = [sentence(opening(failure.message)), remark, excuse].filter(Boolean).join(" ");
  if (count === 1) {
    const extent = gaps.length > 0 ? extentOf(report) : `There is no other order on Node ${node}.`;
    return { tone, badge, words: `${what} ${extent}`, failure, gaps };
  }
  const share = failing === count ? "all" : `${failing.toLocaleString("en")} of`;
  const found = `${counted(count, "order")}${gaps.length > 0 ? " found" : ""} on Node ${node}`;
  const words = `It fails in ${share} ${found}. ${what}${gaps.length > 0 ? " The search is incomplete:" : ""}`;
  return { tone, badge: failing === count ? badge : `Race and ${badge.toLowerCase()}`, words, failure, gaps };
}

/** @type {(study: Study, isJavaScript: boolean) => Verdict} */
export function verdictOf(study, isJavaScript) {
  const { faults, run, report } = study;
  if (faults) return verdictOfFaults(faults);
  if (wasStopped(study)) {
    const [tone, badge] = BADGES[run.failure.kind];
    return { tone, badge, words: sentence(opening(run.failure.message)), failure: run.failure };
  }
  if (!report)
    return { tone: "", badge: "Searching", words: "This is the usual order. There may be others." };
  const { count, gaps, orders } = report;
  if (report.failure) return verdictOfFailure(report, isJavaScript);
  if (count === 0)
    return {
      tone: "unsure",
      badge: "No proof",
      words: "This is the usual order, but the search is incomplete:",
      gaps,
    };
  const words = extentOf(report);
  if (count > 1) return { tone: "race", badge: "Race", words, gaps };
  if (gaps.length > 0) return { tone: "unsure", badge: "No proof", words, gaps };
  const { exit } = orders[0].outcome;
  return exit === 0
    ? { tone: "good", badge: "Guaranteed", words }
    : { tone: "bad", badge: `Exit code ${exit}`, words };
}

/** Each line of the program that a reason names is a way to that line. @type {(gap: Gap, goTo: (line: number) => void) => HTMLElement} */
function reasonOf({ words, report }, goTo) {
  const parts = sentence(capitalised(words))
    .split(/\b(line \d+)\b/)
    .flatMap((part, i) =>
      i % 2 ? [element("button", { onclick: () => goTo(Number(part.split(" ")[1])) }, part)] : prose(part),
    );
  return element("li", {}, ...parts, report && reportOf(report));
}

/** @type {(verdict: Verdict, goTo: (line: number) => void, action?: HTMLElement) => void} */
export function drawVerdict({ tone, badge, words, failure, gaps = [] }, goTo, action) {
  // In the program's own error, a backtick is no markup.
  const parts = failure?.kind === "crash" ? [words] : prose(words);
  const before = byId("verdict").textContent;
  byId("verdict").replaceChildren(element("strong", { className: `badge ${tone}` }, badge), " ", ...parts);
  if (action) byId("verdict").append(" ", action);
  byId("reasons").replaceChildren(...gaps.map((gap) => reasonOf(gap, goTo)));
  // News must be in view.
  if (byId("verdict").textContent !== before) byId("findings").scrollTop = 0;
}
