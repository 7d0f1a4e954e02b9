// Makes elements. Whatever comes from a program or a link is only ever put into the page as text.

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @type {(tag: string, properties: object, ...children: (Node | string | false | null | undefined)[]) => HTMLElement} */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return made;
}

/** Sets what stands between backticks as code. @param {string} text */
export const prose = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));

/** The second click of a double click, which would hit whatever the first has put there. @param {UIEvent} event */
export const isRepeat = (event) => event.detail > 1;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => (/[.!?…]$/.test(text) ? text : `${text}.`);

/** @param {string[]} causes */
export const because = (causes) => (causes.length > 0 ? `when ${causes.join(", and ")}` : "");
