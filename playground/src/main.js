// The playground's state, and what follows from each change of it.
import { flushAddress, pushAddress, readAddress, writeAddress } from "./address.js";
import { fileOf, study, why } from "./commands.js";
import { byId, element, isRepeat } from "./dom.js";
import { Editor } from "./editor.js";
import { drawLesson, startGallery } from "./gallery.js";
import { drawGuess, drawJudgement, judge, linesToGuess } from "./guess.js";
import { drawSwitch, nameOf } from "./language.js";
import { drawReason, focusReason, startReason } from "./reason.js";
import { clearOrders, drawFaults, drawOrders, markChoices, moveAmongLines } from "./results.js";
import { startTheme } from "./theme.js";
import { drawVerdict, verdictOf } from "./verdict.js";
import { startViewer, tellViewer, wantViewer } from "./viewer.js";

/** @import { Failure, Fault, Order, Program, Reason, State, Study } from "./answers.js" */

/** After a key, so that half a word is not run. */
const TYPING_PAUSE_MS = 120;
/** A search that is over sooner than this never shows the usual order alone. */
const SEARCH_PATIENCE_MS = 150;

/** @type {State} */
const state = { text: "", lang: "js", node: 26, order: "", step: 0, asked: [], guess: null, isShown: false };
/** What is known so far of the present program. @type {Study} */
let known = {};
const work = { study: new AbortController(), why: new AbortController(), page: new AbortController() };
let timer = 0;

/** Whether the language came with an example, and so says nothing of a program that replaces that. */
let isOfAnExample = false;
/** Whether the text has just been pasted, so that its errors may come from the wrong language. */
let isPasted = false;
/** Whether the orders and steps on show are those of another program. */
let isForeign = false;

const editor = new Editor(byId("editor"), ({ text, isPaste, replacesAll }) => {
  const isAnother = isPaste && replacesAll;
  const isExample = drawLesson({ ...state, text }, !isAnother);
  // A script would run as an ES module too, but in another order.
  const leavesModule = isAnother && isOfAnExample && !isExample && state.lang === "mjs";
  change(
    { text, ...(leavesModule && { lang: "js" }), ...(replacesAll && { order: "", step: 0 }) },
    TYPING_PAUSE_MS,
  );
  if (leavesModule) drawSwitch("js");
  isPasted = isPaste;
  isForeign ||= replacesAll;
});

/** Abandons the last work of that kind. @param {keyof typeof work} kind */
function restart(kind) {
  work[kind].abort();
  return (work[kind] = new AbortController()).signal;
}

const orders = () => known.report?.orders ?? [];
const hasOrder = (/** @type {string} */ schedule) => orders().some((order) => order.schedule === schedule);

/** @type {(changes: Partial<State>, pauseMs?: number) => void} */
function change(changes, pauseMs = 0) {
  Object.assign(state, changes, { asked: [], guess: state.guess && [], isShown: false });
  isOfAnExample &&= !changes.lang;
  wantViewer(false);
  writeAddress(state);
  analyse(pauseMs);
}

/** @param {State} next */
function load(next) {
  Object.assign(state, next);
  editor.show(state);
  [isOfAnExample, isForeign] = [drawLesson(state), true];
  wantViewer(state.step > 0);
  analyse(0);
}

/** @param {number} pauseMs */
function analyse(pauseMs) {
  const signal = restart("study");
  restart("page");
  [known, isPasted] = [{}, false];
  [byId("lang").value, byId("node").value] = [state.lang, state.node];
  editor.speak(state.lang);
  byId("link-trouble").hidden = true;
  byId("result").ariaBusy = true;
  drawSwitch();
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
  const meant = part.faults?.[0].meant;
  if (meant && isPasted) {
    change({ lang: meant });
    return drawSwitch(meant);
  }
  Object.assign(known, part);
  clearTimeout(timer);
  if (part.run) timer = setTimeout(drawResult, SEARCH_PATIENCE_MS);
  if (part.report) {
    if (!hasOrder(state.order)) state.order = "";
    // A link may name lines that are not there.
    const chosen = orders().find(({ schedule }) => schedule === state.order) ?? orders()[0];
    const printed = chosen?.outcome.lines.filter(({ isError }) => !isError).length ?? 0;
    state.asked = state.asked.filter((line) => line >= 1 && line <= printed);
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

/** Undefined unless it is in the program's own text. @param {Failure} [failure] */
const lineOf = (failure) => (failure?.place?.[0] === fileOf(state) ? failure.place[1] : undefined);
/** @param {number} line */
const goToLine = (line) => editor.goTo(editor.rangeOf(line)[0]);

/** @returns {Fault[]} */
function failuresInTheText() {
  const failures = [known.run, ...orders().map(({ outcome }) => outcome)]
    .map((run) => run.failure)
    .filter(lineOf);
  const distinct = new Map(failures.map((failure) => [`${failure.place} ${failure.message}`, failure]));
  return [...distinct.values()].map((failure) => ({
    message: failure.message,
    report: failure.report,
    range: editor.rangeOf(lineOf(failure)),
  }));
}

/** The button beside the headline, if there is something to do about it. @param {Failure} [failure] */
function actionFor(failure) {
  const [line, { kind, meant } = { kind: null, meant: null }] = [lineOf(failure), known.faults?.[0]];
  if (line) return element("button", { onclick: () => goToLine(line) }, `Go to line ${line}`);
  if (meant)
    return element("button", { onclick: () => change({ lang: meant }) }, `Run it as ${nameOf(meant)}`);
  return kind === "engine" ? element("button", { onclick: () => analyse(0) }, "Try again") : undefined;
}

const isGuessing = () =>
  state.guess !== null && !state.isShown && !known.faults && (!known.run || linesToGuess(known).length > 0);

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
  editor.mark(known.faults ?? (isGuessing() ? [] : failuresInTheText()));
  // The last result of the same program stays beneath an error, since most errors last only until the next key.
  if (known.faults && (isForeign || known.faults[0].kind)) clearOrders();
  if (known.faults) byId("findings").scrollTop = 0;
  for (const id of ["orders", "hint", "steps"]) byId(id).inert = Boolean(known.faults);
  const lines = known.faults ? [] : linesToGuess(known);
  if (known.report) state.guess &&= state.guess.filter((line) => line < lines.length);
  if (isGuessing()) {
    const words = "Pick the lines in the order in which Node prints them.";
    drawVerdict({ tone: "", badge: "Your guess", words }, goToLine);
    drawJudgement();
    return drawGuess(lines, state.guess, (placed) => setGuess(placed, false));
  }
  const isChecked = known.report && lines.length > 0 && state.guess?.length === lines.length;
  drawJudgement(
    isChecked
      ? judge(
          state.guess.map((line) => lines[line]),
          known.report,
        )
      : undefined,
  );
  const verdict = verdictOf(known, state.lang !== "el");
  drawVerdict(verdict, goToLine, actionFor(verdict.failure));
  if (known.faults) return;
  drawOrders(known, state);
  isForeign = false;
}

/** @type {(guess: State["guess"], isShown: boolean) => void} */
function setGuess(guess, isShown) {
  Object.assign(state, { guess, isShown });
  writeAddress(state);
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

/** @param {Order} order */
function showReversal(order) {
  // The question had a search of its own, which may have come further.
  if (!hasOrder(order.schedule)) orders().push(order);
  stepThrough(order.schedule);
}

function ask() {
  const signal = restart("why");
  const draw = (/** @type {Reason} */ reason) => drawReason(reason, showReversal);
  markChoices(state);
  if (state.asked.length === 0 || !known.report) return draw({ paragraphs: [] });
  if (state.asked.length === 1) return draw({ paragraphs: ["Now pick a second line of the same order."] });
  draw({ paragraphs: ["Looking for the reason…"] });
  why({ ...state }, state.order, state.asked, signal, draw);
}

/** @type {(schedule: string, line: number) => void} */
function pickLine(schedule, line) {
  const before = state.order;
  chooseOrder(schedule);
  const others = state.asked.filter((other) => other !== line);
  state.asked =
    others.length < state.asked.length ? others : [...others.slice(others.length === 2 ? 2 : 0), line];
  writeAddress(state);
  // Told of the same order again, the viewer would undo a step that is on its way here.
  if (state.order !== before) showSteps();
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
  isShown: false,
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
byId("orders").addEventListener("click", (/** @type {any} */ event) => {
  const [button, card] = [event.target.closest("button"), event.target.closest("[data-schedule]")];
  if (!button || !card || !known.report || isRepeat(event)) return;
  if (button.matches(".step-through")) stepThrough(card.dataset.schedule);
  if (!button.dataset.line) return;
  pickLine(card.dataset.schedule, Number(button.dataset.line));
  if (state.asked.length === 2) focusReason(button);
});
byId("lang").onchange = () => change({ lang: byId("lang").value });
byId("node").onchange = () => change({ node: Number(byId("node").value) });
for (const id of ["guess-first", "gallery-guess"])
  byId(id).onchange = () => setGuess(byId(id).checked ? [] : null, false);
for (const id of ["check", "give-up"]) {
  byId(id).onclick = () => {
    setGuess(id === "check" ? state.guess : [], true);
    byId("result-title").focus();
  };
}
byId("share").onclick = copyLink;
addEventListener("hashchange", loadAddress);

const chooseTheme = startTheme((theme) => tellViewer({ theme }));
startReason(() => {
  state.asked = [];
  writeAddress(state);
  ask();
});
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
}, chooseTheme);
loadAddress();
