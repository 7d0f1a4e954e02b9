// The program's language, which follows a text that is pasted in.
import { byId } from "./dom.js";

/** @import { Language } from "./answers.js" */

/** As the list above the program has it. @param {Language} lang */
export const nameOf = (lang) => byId("lang").querySelector(`[value=${lang}]`).textContent;

/** Tells of a change that the visitor did not ask for, or with no language takes that away. @param {Language} [lang] */
export function drawSwitch(lang) {
  byId("switched").textContent = lang
    ? `The language is now "${nameOf(lang)}", to suit what you pasted.`
    : "";
}
