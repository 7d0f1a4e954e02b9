// Makes elements. Whatever comes from the program is only ever put into the page as text.
/* exported byId, visible, element, prose, counted, fillListing, reveal */
"use strict";

const MOST_CHARACTERS = 2000;
const ROWS_AT_A_PRESS = 1000;

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
function visible(text) {
  const rest = text.length - MOST_CHARACTERS;
  return (
    text
      .slice(0, MOST_CHARACTERS)
      .replace(/[^\t\P{Cc}]|[\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`) +
    (rest > 0 ? `… and ${counted(rest, "more character")}` : "")
  );
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = Object.assign(
    document.createElement(tag),
    className.trim() && { className: className.trim() },
  );
  made.append(...children);
  return made;
}

/** Sets what stands between backticks as code. @param {string} text */
const prose = (text) =>
  visible(text)
    .split("`")
    .map((part, i) => (i % 2 ? element("code", "", part) : part));

/**
 * Shows the rows from `first` up to `end`, between buttons that bring in the rest, and gives those rows.
 * @param {HTMLElement} pane
 * @param {{ first: number, end: number, count: number, noun: string }} part
 * @param {(index: number) => HTMLElement} rowAt
 */
function fillListing(pane, { first, end, count, noun }, rowAt) {
  /** @type {(from: number, to: number) => HTMLElement[]} */
  const rowsOf = (from, to) => Array.from({ length: to - from }, (_, offset) => rowAt(from + offset));
  /** @type {(from: number, to: number, side: "earlier" | "later") => HTMLElement[]} */
  const leftOut = (from, to, side) => {
    if (from >= to) return [];
    const button = element("button", "more", `Show ${counted(to - from, `${side} ${noun}`)}`);
    button.onclick = () => {
      const isEarlier = side === "earlier";
      const cut = isEarlier ? Math.max(from, to - ROWS_AT_A_PRESS) : Math.min(to, from + ROWS_AT_A_PRESS);
      const below = pane.scrollHeight - pane.scrollTop;
      if (isEarlier) button.replaceWith(...leftOut(from, cut, side), ...rowsOf(cut, to));
      else button.replaceWith(...rowsOf(from, cut), ...leftOut(cut, to, side));
      // What was being read stays where it was.
      if (isEarlier) pane.scrollTop = pane.scrollHeight - below;
      pane.focus({ preventScroll: true });
    };
    return [button];
  };
  const rows = rowsOf(first, end);
  pane.replaceChildren(...leftOut(0, first, "earlier"), ...rows, ...leftOut(end, count, "later"));
  return rows;
}

/** @type {(pane: HTMLElement, row: any) => void} */
function reveal(pane, row) {
  if (
    row &&
    (row.offsetTop < pane.scrollTop || row.offsetTop + row.offsetHeight > pane.scrollTop + pane.clientHeight)
  ) {
    pane.scrollTop = row.offsetTop - Math.max(0, pane.clientHeight - row.offsetHeight) / 2;
  }
}
