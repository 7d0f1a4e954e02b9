// The playground's state, and what follows from each change of it.
import { flushAddress, pushAddress, readAddress, writeAddress } from "./address.js";
import { fileOf, study, why } from "./commands.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { drawLesson, startGallery } from "./gallery.js";
import { drawGuess, drawJudgement, judge, linesToGuess } from "./guess.js";
import {
  drawFaults,
  drawOrders,
  drawVerdict,
  drawVerdictOf,
  drawWhy,
  markChoices,
  moveAmongLines,
} from "./results.js";
import { startTheme } from "./theme.js";
import { startViewer, tellViewer } from "./viewer.js";

/** @import { Fault, Program, State, Study } from "./answers.js" */

/** After a key, so that half a word is not run. */
const TYPING_PAUSE_MS = 120;
/** A search that is over sooner than this never shows the usual order alone. */
const SEARCH_PATIENCE_MS = 150;

/** @type {State} */
const state = { text: "", lang: "js", node: 26, order: "", step: 0, asked: [], guess: null };
/** What is known so far of the present program. @type {Study} */
let known = {};
const work = { study: new AbortController(), why: new AbortController(), page: new AbortController() };
let timer = 0;

const editor = new Editor(byId("editor"), (text) => {
  change({ text }, TYPING_PAUSE_MS);
  drawLesson(state, true);
});

/** Abandons the last work of that kind. @param {keyof typeof work} kind */
function restart(kind) {
  work[kind].abort();
  return (work[kind] = new AbortController()).signal;
}

const orders = () => known.report?.orders ?? [];
const hasOrder = (/** @type {string} */ schedule) => orders().some((order) => order.schedule === schedule);

/** @type {(changes: Partial<Program>, pauseMs?: number) => void} */
function change(changes, pauseMs = 0) {
  Object.assign(state, changes, { asked: [], guess: state.guess && [] });
  byId("link-trouble").hidden = true;
  writeAddress(state);
  analyse(pauseMs);
}

/** @param {State} next */
function load(next) {
  Object.assign(state, next);
  byId("link-trouble").hidden = true;
  editor.show(state);
  [byId("lang").value, byId("node").value] = [state.lang, state.node];
  drawLesson(state);
  analyse(0);
}

/** @param {number} pauseMs */
function analyse(pauseMs) {
  const signal = restart("study");
  restart("page");
  known = {};
  byId("result").ariaBusy = true;
  drawJudgement();
  ask();
  drawVisibility();
  clearTimeout(timer);
  timer = setTimeout(() => {
    performance.clearMarks("study");
    performance.mark("study");
    study({ ...state }, "", signal, receive);
  }, pauseMs);
}

/** @param {Study} part */
function receive(part) {
  Object.assign(known, part);
  clearTimeout(timer);
  if (part.run) timer = setTimeout(drawResult, SEARCH_PATIENCE_MS);
  if (part.report) {
    if (!hasOrder(state.order)) state.order = "";
    ask();
  }
  if (part.report || part.faults) {
    drawResult();
    byId("result").ariaBusy = false;
    performance.clearMeasures("answer");
    performance.measure("answer", "study");
  }
  if (part.page) showSteps(true);
}

/** The errors of running, as far as they are in the program's own text. @returns {Fault[]} */
function uncaughtErrors() {
  const errors = [known.run, ...orders()]
    .map((run) => run?.outcome.error)
    .filter((error) => error?.place?.[0] === fileOf(state));
  const distinct = new Map(errors.map((error) => [`${error.place} ${error.summary}`, error]));
  return [...distinct.values()].map(({ summary, report, place: [, line] }) => ({
    message: summary || report.split("\n")[0],
    report,
    range: [
      [line, 1 + (state.text.split("\n")[line - 1] ?? "").search(/\S|$/)],
      [line, Infinity],
    ],
  }));
}

const isGuessing = () =>
  Array.isArray(state.guess) && !known.faults && (!known.run || linesToGuess(known).length > 0);

function drawVisibility() {
  byId("guess-first").checked = byId("gallery-guess").checked = state.guess !== null;
  document.body.classList.toggle("guessing", isGuessing());
  document.body.classList.toggle("guess-first", state.guess !== null);
  byId("guess").hidden = !isGuessing();
  byId("guess").inert = !known.report;
}

function drawResult() {
  drawVisibility();
  if (!known.run && !known.faults) return;
  drawFaults(known.faults ?? [], (place) => editor.goTo(place));
  editor.mark(known.faults ?? (isGuessing() ? [] : uncaughtErrors()));
  // The last result stays beneath an error, since most errors last only until the next key.
  for (const id of ["orders", "hint", "steps"]) byId(id).inert = Boolean(known.faults);
  if (isGuessing()) {
    const lines = linesToGuess(known);
    state.guess = /** @type {number[]} */ (state.guess).filter((line) => line < lines.length);
    drawVerdict("", "Your guess", "Pick the lines in the order in which Node prints them.");
    return drawGuess(lines, state.guess, setGuess);
  }
  drawVerdictOf(known);
  if (known.run) drawOrders(known, state);
}

/** @param {State["guess"]} guess */
function setGuess(guess) {
  state.guess = guess;
  writeAddress(state);
  drawJudgement();
  drawResult();
}

/** Shows the chosen order in the viewer. A page holds only the likeliest, so another may need its own. */
function showSteps(isNewPage = false) {
  const [{ page }, signal] = [known, restart("page")];
  if (!page) return;
  const schedule = state.order || orders()[0]?.schedule;
  const order = page.runs.findIndex((run) => run.schedule === schedule);
  if (order < 0 && schedule && !(isNewPage && page.runs[0].schedule === null)) {
    return void study({ ...state }, schedule, signal, (part) => {
      if (!part.page) return;
      // A search with a time limit need not find the same token twice.
      part.page.runs[0].schedule = schedule;
      receive(part);
    });
  }
  for (const run of page.runs)
    run.number = orders().findIndex((each) => each.schedule === run.schedule) + 1 || undefined;
  byId("steps").hidden = false;
  tellViewer({ ...(isNewPage && { page }), order: Math.max(0, order), step: state.step });
}

/** @param {string} schedule */
function chooseOrder(schedule) {
  const order = schedule === orders()[0]?.schedule || !hasOrder(schedule) ? "" : schedule;
  if (order === state.order) return;
  Object.assign(state, { order, asked: [] });
  if (order && ![...byId("orders").children].some((card) => card.dataset.schedule === order)) drawResult();
  ask();
}

/** @param {string} schedule */
function stepThrough(schedule) {
  chooseOrder(schedule);
  state.step = 0;
  writeAddress(state);
  showSteps();
  byId("steps").scrollIntoView({ block: "start" });
  byId("viewer").focus({ preventScroll: true });
  tellViewer({ focus: true });
}

async function ask() {
  const signal = restart("why");
  const draw = (/** @type {string[]} */ paragraphs) => drawWhy(paragraphs, hasOrder, stepThrough);
  markChoices(state);
  if (state.asked.length === 0 || !known.report) return draw([]);
  if (state.asked.length === 1) return draw(["Now pick a second line of the same order."]);
  draw(["Looking for the reason…"]);
  const paragraphs = await why({ ...state }, state.order, state.asked, signal);
  if (paragraphs) draw(paragraphs);
}

/** @type {(schedule: string, line: number) => void} */
function pickLine(schedule, line) {
  chooseOrder(schedule);
  const others = state.asked.filter((other) => other !== line);
  state.asked =
    others.length < state.asked.length ? others : [...others.slice(others.length === 2 ? 2 : 0), line];
  writeAddress(state);
  showSteps();
  ask();
}

/** @type {(example: Program) => State} */
const stateOf = ({ text, lang, node }) => ({
  text,
  lang,
  node,
  order: "",
  step: 0,
  asked: [],
  guess: state.guess && [],
});

function loadAddress() {
  try {
    load(readAddress() ?? stateOf(GALLERY[0]));
  } catch (error) {
    load(stateOf(GALLERY[0]));
    Object.assign(byId("link-trouble"), {
      hidden: false,
      textContent: `${error.message} Here is an example instead.`,
    });
  }
}

async function copyLink() {
  writeAddress(state);
  flushAddress();
  let words = "Link copied";
  try {
    await navigator.clipboard.writeText(location.href);
  } catch {
    words = "Copy the address: it holds everything";
  }
  byId("copied").textContent = words;
  setTimeout(() => (byId("copied").textContent = ""), 3000);
}

byId("orders").addEventListener("keydown", moveAmongLines);
byId("orders").addEventListener("click", (/** @type {any} */ { target }) => {
  const [button, card] = [target.closest("button"), target.closest("[data-schedule]")];
  if (!button || !card || !known.report) return;
  if (button.dataset.line) pickLine(card.dataset.schedule, Number(button.dataset.line));
  else stepThrough(card.dataset.schedule);
});
byId("close-why").onclick = () => {
  byId("orders").querySelector("[aria-pressed=true]")?.focus();
  state.asked = [];
  writeAddress(state);
  ask();
};
byId("lang").onchange = () => {
  change({ lang: byId("lang").value });
  editor.show(state);
};
byId("node").onchange = () => change({ node: Number(byId("node").value) });
for (const id of ["guess-first", "gallery-guess"])
  byId(id).onchange = () => setGuess(byId(id).checked ? [] : null);
for (const id of ["check", "give-up"]) {
  byId(id).onclick = () => {
    const guess = /** @type {number[]} */ (state.guess).map((line) => linesToGuess(known)[line]);
    setGuess("shown");
    if (id === "check") drawJudgement(judge(guess, known.report));
    byId("result-title").focus();
  };
}
byId("share").onclick = copyLink;
addEventListener("hashchange", loadAddress);

startTheme((theme) => tellViewer({ theme }));
startGallery((example) => {
  pushAddress(stateOf(example));
  load(stateOf(example));
});
startViewer((order, step) => {
  if (!known.page) return;
  const before = [state.order, state.step];
  chooseOrder(known.page.runs[order].schedule);
  state.step = step;
  if (String(before) !== String([state.order, step])) writeAddress(state);
});
loadAddress();
