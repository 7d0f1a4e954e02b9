// Runs of real Node on one time axis: a lane for each loop, and in a hunt one for each request and timer.
/* global page, Run, byId, element, prose, counted, run, current */
/* exported drawTimeline */
"use strict";

/**
 * @typedef {object} Wait
 * @property {string} key It is the same in both runs.
 * @property {string} label
 * @property {number} from In milliseconds, as is `to`, which is infinite for one that never ends.
 * @property {number} to
 * @property {number} step The one that it leads to, or else the one that has queued it.
 * @property {boolean} hasRun
 * @property {string} [role]
 *
 * @typedef {{ from: number, to: number }} Span
 */

const WAITS = ["timer", "pool", "socket", "immediate"];
const MOST_COMPARED = 400;
const [LANES_AT_FIRST, MOST_LANES] = [10, 200];
/** Steps that are closer than this share of the axis get one mark. */
const NEAREST_MARKS = 0.03;

/** @param {Run} own @returns {Wait[]} */
function waitsOf(own) {
  const counts = new Map();
  const all = own.data.items.map((/** @type {any[]} */ row, /** @type {number} */ index) => {
    const [from, since, hasRun, caller] = own.data.real.items[index];
    return { ...own.item(index, Infinity), from, since, hasRun, caller, last: row[5] };
  });
  return all
    .filter(({ kind }) => WAITS.includes(kind))
    .filter(({ from, hasRun, last }) => hasRun || last === null || own.step(last).ms > from)
    .sort(
      (one, other) => one.from - other.from || one.since - other.since || one.queuedAt[1] - other.queuedAt[1],
    )
    .map(({ kind, what, queuedAt, delay, from, hasRun, last, since, caller }) => {
      const named = own.named({ what: kind === "timer" ? `${what} after ${delay} ms` : what, at: queuedAt });
      const label = caller[1] ? `${named}, from ${own.where(caller)}` : named;
      counts.set(label, (counts.get(label) ?? 0) + 1);
      const to = last === null ? Infinity : Math.max(from, own.step(last).ms);
      return { key: `${counts.get(label)} ${label}`, label, from, to, hasRun, step: hasRun ? last : since };
    });
}

/** Gives roles to the wait that has lost the most time, and to those that get ahead of it. @type {(both: Wait[][]) => void} */
function markOvertaking([passing, failing]) {
  const twins = new Map(failing.map((wait) => [wait.key, wait]));
  const pairs = passing.filter(({ key }) => twins.has(key)).map((wait) => [wait, twins.get(wait.key)]);
  /** @type {(one: Wait, other: Wait) => boolean} */
  const isBefore = (one, other) => one.hasRun && (!other.hasRun || one.step < other.step);
  /** @param {Wait[]} pair */
  const loss = ([before, after]) => (after.hasRun ? after.to - before.to : Number.MAX_VALUE);
  for (const late of pairs.toSorted((one, other) => loss(other) - loss(one)).slice(0, MOST_COMPARED)) {
    const ahead = pairs.filter((pair) => isBefore(late[0], pair[0]) && isBefore(pair[1], late[1]));
    if (ahead.length === 0) continue;
    for (const wait of late) wait.role = "late";
    for (const wait of ahead.flat()) wait.role = "ahead";
    return;
  }
}

/** Waits from one line share a lane unless they overlap. Gives the keys of each lane. @type {(both: Wait[][]) => string[][]} */
function lanesOf(both) {
  /** @type {{ label: string, keys: string[], ends: number[] }[]} */
  const lanes = [];
  const byKey = both.map((waits) => new Map(waits.map((wait) => [wait.key, wait])));
  const all = both.flat().sort((one, other) => one.from - other.from);
  for (const [key, { label }] of new Map(all.map((wait) => [wait.key, wait]))) {
    const own = byKey.map((waits) => waits.get(key));
    const isFree = (/** @type {number} */ end, /** @type {number} */ index) => !(own[index]?.from < end);
    let lane = lanes.find((each) => each.label === label && each.ends.every(isFree));
    if (!lane && lanes.length < MOST_LANES) lanes.push((lane = { label, keys: [], ends: [] }));
    lane?.keys.push(key);
    own.forEach((wait, index) => lane && wait && (lane.ends[index] = wait.to));
  }
  return lanes.map(({ keys }) => keys);
}

/** @type {(times: number[]) => Span} */
function spanOf(times) {
  const finite = times.filter(Number.isFinite);
  const [from, to] = [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
  return { from, to: from + Math.max(to - from, 0.01) * 1.06 };
}

/** @type {(ms: number, span: Span) => number} */
const shareOf = (ms, { from, to }) => Math.max(0, Math.min(1, (ms - from) / (to - from)));

/** @type {(ms: number) => string} */
const inMs = (ms) => `${ms.toLocaleString("en", { maximumFractionDigits: 2 })} ms`;

/** @type {(own: HTMLElement, from: number, to: number, span: Span) => HTMLElement} */
function placed(own, from, to, span) {
  own.style.setProperty("--from", `${100 * shareOf(from, span)}%`);
  own.style.setProperty("--to", `${100 * shareOf(to, span)}%`);
  return own;
}

/** @param {Span} span */
function axisOf(span) {
  const length = span.to - span.from;
  const power = 10 ** Math.floor(Math.log10(length / 4));
  const gap = power * [1, 2, 5, 10].find((factor) => length / (power * factor) <= 4.5);
  const ticks = [];
  for (let ms = Math.ceil(span.from / gap) * gap; shareOf(ms, span) < 0.9; ms += gap)
    ticks.push(placed(element("span", "", inMs(ms + 0)), ms, ms, span));
  return element("div", "lane axis", element("span", "label"), element("div", "bars", ...ticks));
}

/** @type {(own: Run, wait: Wait, span: Span) => HTMLElement} */
function barOf(own, { label, from, to, step, hasRun, role = "" }, span) {
  const fate = hasRun
    ? `runs in step ${step + 1}, at ${inMs(to)}`
    : to < Infinity
      ? "is dropped"
      : "never comes";
  const end = element("span", "", hasRun ? String(step + 1) : to < Infinity ? "×" : "…");
  const bar = placed(element("button", `bar ${role} ${hasRun ? "" : "unrun"}`, end), from, to, span);
  bar.title = bar.ariaLabel = `${own.data.title}: ${label.replaceAll("`", "")} ${fate}`;
  Object.assign(bar.dataset, { step, run: own.index });
  return bar;
}

/** @type {(own: Run, span: Span) => HTMLElement[]} */
function loopsOf(own, span) {
  const { lanes, steps } = own.data.real;
  const marks = lanes.map(() => ({ all: [], share: -1 }));
  for (let index = 0; index < own.length && lanes.length > 1; index++) {
    const [ms, lane] = [own.data.steps[index][2], marks[steps[index][0]]];
    if (ms < span.from || ms > span.to) continue;
    if (shareOf(ms, span) - lane.share < NEAREST_MARKS) {
      lane.all.at(-1).dataset.last = index;
      continue;
    }
    const mark = placed(element("button", "mark"), ms, ms, span);
    mark.title = mark.ariaLabel = `Step ${index + 1}, ${own.named(own.step(index)).replaceAll("`", "")}`;
    // The arrows reach every step, so the marks are not as many stops for Tab.
    Object.assign(Object.assign(mark, { tabIndex: -1 }).dataset, {
      step: index,
      run: own.index,
      lane: steps[index][0],
    });
    lane.all.push(mark);
    lane.share = shareOf(ms, span);
  }
  const rowOf = (/** @type {string} */ name, /** @type {number} */ lane) =>
    element("div", "lane loop", element("span", "label", name), element("div", "bars", ...marks[lane].all));
  return lanes.length > 1 ? lanes.map(rowOf) : [];
}

/** @type {(own: Run, waits: Wait[], lanes: string[][], span: Span) => HTMLElement[]} */
function rowsOf(own, waits, lanes, span) {
  const byKey = new Map(waits.map((wait) => [wait.key, wait]));
  return lanes.map((keys) => {
    const shown = keys
      .flatMap((key) => byKey.get(key) ?? [])
      .filter(({ from, to }) => from <= span.to && to >= span.from);
    const label = element("span", "label", ...prose(keys[0].replace(/^\d+ /, "")));
    const role =
      own.index === 1 && ["late", "ahead"].find((each) => shown.some((wait) => wait.role === each));
    if (role) label.append(" ", element("b", role, role === "late" ? "is overtaken" : "gets ahead"));
    const bars = shown.slice(0, MOST_LANES).map((wait) => barOf(own, wait, span));
    return element("div", "lane", label, element("div", "bars", ...bars));
  });
}

/** `ends` are the times at which a hunt's test has passed and failed. @type {(ends?: number[], showsAll?: boolean) => void} */
function drawTimeline(ends, showsAll = false) {
  const runs = page.runs.map((_, index) => new Run(index));
  const both = runs.map((own) => (ends ? waitsOf(own) : []));
  if (ends) markOvertaking(both);
  const whole = spanOf([0, ...runs.map((own) => own.step(own.length - 1).ms), ...(ends ?? [])]);
  const racers = both.flat().filter(({ role }) => role);
  const near = racers.length > 0 ? spanOf(racers.flatMap(({ from, to }) => [from, to])) : whole;
  const isZoomed = near.to - near.from < (whole.to - whole.from) / 2;
  const span = isZoomed && !showsAll ? near : whole;
  const all = lanesOf(both);
  /** @type {(test: (wait: Wait) => unknown) => string[][]} */
  const having = (test) => {
    const keys = new Set(
      both
        .flat()
        .filter(test)
        .map(({ key }) => key),
    );
    return all.filter((lane) => lane.some((key) => keys.has(key)));
  };
  const ranked = [
    having(({ role }) => role === "late"),
    having(({ role }) => role),
    having(({ from, to }) => from <= span.to && to >= span.from),
  ];
  const chosen = new Set([...new Set(ranked.flat())].slice(0, LANES_AT_FIRST));
  const lanes = all.filter((lane) => showsAll || chosen.has(lane));
  const blocks = runs.map((own) => {
    const block = element(
      "div",
      `run ${ends ? own.data.title : ""}`,
      ...loopsOf(own, span),
      ...rowsOf(own, both[own.index], lanes, span),
    );
    if (runs.length > 1)
      block.prepend(element("h3", "", own.data.title[0].toUpperCase() + own.data.title.slice(1)));
    const end = ends?.[own.index] ?? -1;
    if (end >= span.from && end <= span.to) {
      const line = placed(
        element("span", `ending ${shareOf(end, span) < 0.5 ? "early" : ""}`, own.index ? "fails" : "passes"),
        end,
        end,
        span,
      );
      block.append(element("div", "lane", element("span", "label"), element("div", "bars", line)));
    }
    return block;
  });
  const more = element(
    "button",
    "",
    showsAll ? "Show only the race" : `Show the whole test, with ${counted(all.length, "lane")}`,
  );
  more.hidden = !isZoomed && chosen.size === all.length;
  more.onclick = () => {
    drawTimeline(ends, !showsAll);
    byId("timeline").lastElementChild.focus();
  };
  byId("timeline").replaceChildren(axisOf(span), ...blocks, more);
  byId("timeline").hidden = !ends && runs.every((own) => own.data.real.lanes.length < 2);
  markCurrentStep();
}

function markCurrentStep() {
  for (const button of byId("timeline").querySelectorAll("[data-step]:not(.unrun)")) {
    const { step, last = step, lane, run: order } = button.dataset;
    const isOfItsLane = lane === undefined || Number(lane) === run.data.real.steps[current][0];
    button.ariaCurrent =
      Number(order) === run.index && isOfItsLane && step <= current && current <= last ? "step" : null;
  }
}

document
  .querySelector("nav")
  .before(Object.assign(element("section", ""), { id: "timeline", ariaLabel: "Time axis", hidden: true }));
addEventListener("moved", markCurrentStep);
if (page.runs.length > 0) drawTimeline();
