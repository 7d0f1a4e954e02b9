// The list of a hunt's findings. The runs of the chosen one are shown under it.
/* global page, Run, byId, element, prose, visible, go, goToAddress, switchOrder, setPlaying, drawOrder, drawTimeline, run: writable */
"use strict";

const MOST_LINES_OF_AN_ERROR = 30;

let chosenFinding = -1;

/** @param {string} command */
function replayOf(command) {
  const [code, button] = [element("code", "", command), element("button", "", "Copy")];
  button.ariaLive = "polite";
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      button.textContent = "Selected";
    }
  };
  return element("div", "replay", element("span", "", "Replay it, in the hunt's folder:"), code, button);
}

/** @type {(finding: any, index: number) => HTMLElement} */
function cardOf({ about, runs }, index) {
  const { test, standing, isInBaseline, place, error, needs, evidence, replay } = about;
  const facts = [
    place,
    needs && needs !== "0 ms" && `needs ${needs}`,
    isInBaseline && "in the baseline",
  ].filter(Boolean);
  const lines = error.trim().split("\n").slice(0, MOST_LINES_OF_AN_ERROR).map(visible);
  const card = element(
    "li",
    "",
    element("h2", "", element("span", "standing", standing), " ", test),
    element("p", "facts", facts.join(", ")),
    Object.assign(element("pre", "error", lines.join("\n")), {
      tabIndex: 0,
      role: "group",
      ariaLabel: "Error",
    }),
    ...evidence.map((/** @type {string} */ line) =>
      element("p", line.startsWith(" ") ? "detail" : "", ...prose(line.trim())),
    ),
    ...(replay ? [replayOf(replay)] : []),
  );
  if (runs.length > 0 && page.findings.length > 1) {
    const button = element("button", "choose", "Show its two runs");
    button.onclick = () => {
      chooseFinding(index);
      goToTheRace();
      byId("runs").focus();
    };
    card.append(button);
  }
  if (runs.length === 0 && standing === "Flaky")
    card.append(
      element("p", "facts", "There are no two runs to show: the test waits for nothing, or was not traced."),
    );
  return card;
}

/** @param {number} index */
function chooseFinding(index) {
  const { about, runs } = page.findings[index];
  if (run) setPlaying(false);
  [chosenFinding, page.runs, page.address] = [index, runs, `finding=${index + 1}&`];
  for (const [own, card] of [...byId("findings").children].entries())
    card.ariaCurrent = own === index ? "true" : null;
  byId("runs").textContent = `Two runs of “${about.test}”`;
  drawOrder((run = new Run(1)));
  go(0);
  drawTimeline(about.endsMs);
}

/** The step of the failing run at which one callback gets ahead of another, or else its last. */
const goToTheRace = () =>
  go(Number(document.querySelector(".failing .ahead[data-step]")?.getAttribute("data-step") ?? Infinity), 1);

function followAddress() {
  const wanted = parseInt(new URLSearchParams(location.hash.slice(1)).get("finding"), 10) - 1;
  const hasRuns = (/** @type {any} */ finding) => finding?.runs.length > 0;
  const index = hasRuns(page.findings[wanted]) ? wanted : page.findings.findIndex(hasRuns);
  document.body.classList.toggle("no-runs", index < 0);
  if (index < 0) return;
  if (index !== chosenFinding) chooseFinding(index);
  if (index === wanted) goToAddress();
  else goToTheRace();
}

function drawFindings() {
  const [headline, ...rest] = page.summary.trim().split("\n");
  document.title = `evloop hunt: ${headline}`;
  byId("title").textContent = headline;
  document.body.classList.add("hunt");
  const list = Object.assign(element("ol", "", ...page.findings.map(cardOf)), { id: "findings" });
  const heading = Object.assign(element("h2", ""), { id: "runs", tabIndex: -1 });
  byId("timeline").before(element("p", "facts", ...prose(rest.join(" "))), list, heading);
  const sides = ["Passing run", "Failing run"].map((name, order) =>
    Object.assign(element("button", "", name), { onclick: () => switchOrder(order) }),
  );
  byId("buttons").before(Object.assign(element("div", "", ...sides), { id: "sides" }));
  addEventListener("moved", () =>
    sides.forEach((side, order) => (side.ariaPressed = String(order === run.index))),
  );
  // The step and its source are under the lanes.
  byId("timeline").addEventListener("click", (/** @type {any} */ { target }) => {
    if (target.closest("[data-step]"))
      requestAnimationFrame(() => byId("source-pane").scrollIntoView({ block: "nearest" }));
  });
}

drawFindings();
followAddress();
addEventListener("hashchange", followAddress);
