// Buttons, keys, clicks and the address, all of which only choose an order and a step.
/* global page, Run, byId, draw, drawOrder, drawMarks, drawComparison, partingStep */
"use strict";

const MS_PER_STEP = 1100;
const THEME_KEY = "evloop-theme";
const SCROLLING_KEYS = /^(Arrow|Page|Home$|End$| $)/;

/** A hunt may have no run to show. */
let run = page.runs[0] && new Run(0);
let current = 0;
let player = 0;
let addressTimer = 0;

/** @type {(step: number, order?: number) => void} */
function go(step, order = run.index) {
  if (order !== run.index && page.runs[order]) drawOrder((run = new Run(order)));
  current = Math.max(0, Math.min(run.length - 1, step || 0));
  // First, since it decides how much room the panes have.
  drawComparison(run, current);
  draw(run, current);
  if (current === run.length - 1) setPlaying(false);
  // A page that embeds this one keeps the place itself.
  if (!dispatchEvent(new Event("moved", { cancelable: true }))) return;
  // Browsers refuse an address that changes as often as a held key repeats.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(
    () => history.replaceState(null, "", `#${page.address ?? ""}order=${run.index + 1}&step=${current + 1}`),
    50,
  );
}

function goToAddress() {
  if (!run) return;
  const address = new URLSearchParams(location.hash.slice(1));
  const [step, order] = ["step", "order"].map((name) => (parseInt(address.get(name), 10) || 1) - 1);
  if (page.sideBySide && !location.hash) go(partingStep() ?? Infinity, 1);
  else go(step, order);
}

/** @param {boolean} playing */
function setPlaying(playing) {
  clearInterval(player);
  if (playing && current === run.length - 1) go(0);
  player = playing && run.length > 1 ? setInterval(() => go(current + 1), MS_PER_STEP) : 0;
  byId("play").textContent = player ? "Pause" : "Play";
}

/** Stays at this step if the two orders have not parted yet. @param {number} order */
function switchOrder(order) {
  const fork = run.data.forks.find((/** @type {number[]} */ [, other]) => other === order);
  go(Math.min(current, fork?.[0] ?? current), order);
}

/** The first of `steps` that is yet to come, or else the first of all. @param {number[]} steps */
function goToNext(steps) {
  steps.sort((a, b) => a - b);
  go(steps.find((step) => step > current) ?? steps[0] ?? current);
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // Where storage is forbidden, a theme lasts as long as the page.
  }
}

/** @param {string | null} theme */
function setTheme(theme) {
  if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(isDark ? "light" : "dark");
  withStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
  dispatchEvent(new Event("themed"));
}

/** @type {[key: string, button: string | null, action: () => void][]} */
const ACTIONS = [
  ["Home", "first", () => go(0)],
  ["ArrowUp", "previous-turn", () => go(run.turnFrom(current, -1))],
  ["ArrowLeft", "back", () => go(current - 1)],
  [" ", "play", () => setPlaying(!player)],
  ["ArrowRight", "forward", () => go(current + 1)],
  ["ArrowDown", "next-turn", () => go(run.turnFrom(current, 1))],
  ["End", "last", () => go(run.length - 1)],
  ["PageUp", null, () => go(current - Math.ceil(run.length / 10))],
  ["PageDown", null, () => go(current + Math.ceil(run.length / 10))],
  ["f", null, () => goToNext(run.data.forks.map((/** @type {number[]} */ [step]) => step))],
  ["o", null, () => switchOrder((run.index + 1) % page.runs.length)],
  ["t", "theme", switchTheme],
];

for (const [, button, action] of ACTIONS) if (button) byId(button).addEventListener("click", action);

/** Whether the focused element has its own use for a key. @type {(target: any, key: string) => boolean} */
const keeps = (target, key) =>
  target.matches("select") ||
  (key === " " && target.matches("button")) ||
  (SCROLLING_KEYS.test(key) && target.matches("[tabindex='0']"));

document.addEventListener("keydown", (event) => {
  const action = ACTIONS.find(([key]) => key.toLowerCase() === event.key.toLowerCase())?.[2];
  if (!action || keeps(event.target, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  // The page of a hunt is long, and keeps the keys that scroll it until the focus has come to its runs.
  const isAtTheRuns = /** @type {Element} */ (event.target).closest("#runs, #timeline, nav, main");
  const scrolls = page.findings && !isAtTheRuns && /^(Arrow(Up|Down)|Page|Home$|End$| $)/.test(event.key);
  if (scrolls || (!run && action !== switchTheme)) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", (event) => {
  const {
    step,
    steps,
    order,
    run: column,
  } = /** @type {HTMLElement} */ (event.target).closest("button")?.dataset ?? {};
  if (step) go(Number(step), Number(column ?? run.index));
  if (steps) goToNext(steps.split(",").map(Number));
  if (order) {
    switchOrder(Number(order));
    // The button that had the focus is gone.
    byId("forks").querySelector("button")?.focus({ preventScroll: true });
  }
});

byId("scrubber").addEventListener("input", () => go(byId("scrubber").value - 1));
byId("order").addEventListener("change", () => switchOrder(Number(byId("order").value)));
addEventListener("hashchange", goToAddress);

addEventListener("resize", () => page.findings || drawMarks(run));

withStorage((storage) => setTheme(storage.getItem(THEME_KEY)));
if (run) drawOrder(run);
goToAddress();
