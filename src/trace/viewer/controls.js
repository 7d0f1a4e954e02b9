// Buttons, keys, clicks and the address, all of which only choose an order and a step.
/* global page, Run, byId, draw, drawRun */
"use strict";

const MS_PER_STEP = 1100;

let run = new Run(0);
let current = 0;
let player = 0;
let addressTimer = 0;

/** @type {(step: number, order?: number) => void} */
function go(step, order = run.index) {
  if (order !== run.index && page.runs[order]) drawRun((run = new Run(order)));
  current = Math.max(0, Math.min(run.length - 1, step || 0));
  draw(run, current);
  if (current === run.length - 1) setPlaying(false);
  // Browsers refuse an address that changes as often as a held key repeats.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(
    () => history.replaceState(null, "", `#order=${run.index + 1}&step=${current + 1}`),
    50,
  );
}

function goToAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [step, order] = ["step", "order"].map((name) => (parseInt(address.get(name), 10) || 1) - 1);
  go(step, order);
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

function nextFork() {
  const steps = run.data.forks.map((/** @type {number[]} */ [step]) => step).sort((a, b) => a - b);
  go(steps.find((/** @type {number} */ step) => step > current) ?? steps[0] ?? current);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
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
  ["f", null, nextFork],
  ["o", null, () => switchOrder((run.index + 1) % page.runs.length)],
  ["t", "theme", switchTheme],
];

for (const [, button, action] of ACTIONS) if (button) byId(button).addEventListener("click", action);

document.addEventListener("keydown", (event) => {
  const action = ACTIONS.find(([key]) => key.toLowerCase() === event.key.toLowerCase())?.[2];
  const isForList = event.target === byId("order") && ["ArrowUp", "ArrowDown", " "].includes(event.key);
  if (!action || isForList || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", (event) => {
  const { step, order } = /** @type {HTMLElement} */ (event.target).closest("button")?.dataset ?? {};
  if (step) go(Number(step));
  if (order) switchOrder(Number(order));
});

byId("scrubber").addEventListener("input", () => go(byId("scrubber").value - 1));
byId("order").addEventListener("change", () => switchOrder(Number(byId("order").value)));
addEventListener("hashchange", goToAddress);

drawRun(run);
goToAddress();
