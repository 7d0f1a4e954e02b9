// Makes elements. Whatever comes from the program is only ever put into the page as text.
/* exported byId, visible, element, prose, counted, leftOut, reveal */
"use strict";

const MOST_CHARACTERS = 2000;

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

/** A row of a listing, or none. @type {(count: number, noun: string) => HTMLElement[]} */
const leftOut = (count, noun) =>
  count > 0 ? [element("p", "more", `${counted(count, noun)} left out`)] : [];

/** @type {(pane: HTMLElement, row: any) => void} */
function reveal(pane, row) {
  if (
    row &&
    (row.offsetTop < pane.scrollTop || row.offsetTop + row.offsetHeight > pane.scrollTop + pane.clientHeight)
  ) {
    pane.scrollTop = row.offsetTop - Math.max(0, pane.clientHeight - row.offsetHeight) / 2;
  }
}
