// The examples: the list of them, and the strip that says what to notice in the one that is open.
import { byId, element, prose } from "./dom.js";

/** @import { Example, State } from "./answers.js" */

/** It stays open through edits, since its sentence often asks for one. */
let current = -1;

/** @param {(example: Example) => void} open */
export function startGallery(open) {
  const choose = (/** @type {number} */ index) => open(GALLERY[(index + GALLERY.length) % GALLERY.length]);
  const rows = GALLERY.map(({ title, notice }, index) => {
    const onclick = () => {
      byId("gallery").close();
      choose(index);
    };
    const sentence = element("span", { className: "notice" }, ...prose(notice));
    return element(
      "li",
      {},
      element("button", { onclick }, element("strong", {}, `${index + 1}. ${title}`), " ", sentence),
    );
  });
  byId("examples").replaceChildren(...rows);
  byId("open-gallery").onclick = () => byId("gallery").showModal();
  byId("close-gallery").onclick = () => byId("gallery").close();
  // A click on the backdrop. An `onclick` that gave false would cancel every other click in the dialog.
  byId("gallery").addEventListener("click", (/** @type {Event} */ { target }) => {
    if (target === byId("gallery")) byId("gallery").close();
  });
  byId("previous").onclick = () => choose(current - 1);
  byId("next").onclick = () => choose(current + 1);
}

/** Tells whether the program is an example, or an edit of one. @type {(state: State, isEdit?: boolean) => boolean} */
export function drawLesson({ text }, isEdit = false) {
  const found = GALLERY.findIndex((example) => example.text === text);
  const firstLine = GALLERY[current]?.text.split("\n")[0];
  const lastLine = GALLERY[current]?.text.trimEnd().split("\n").at(-1);
  if (found >= 0 || !isEdit || !(text.includes(firstLine) || text.includes(lastLine))) current = found;
  byId("lesson").hidden = current < 0;
  if (current < 0) return false;
  byId("lesson-title").textContent =
    `${current + 1}. ${GALLERY[current].title}${found < 0 ? " (edited)" : ""}`;
  byId("notice").replaceChildren(...prose(GALLERY[current].notice));
  return true;
}
