// The panel that answers why one line of output comes before another.
import { byId, element, prose } from "./dom.js";

/** @import { Order, Reason } from "./answers.js" */

/** The line that was picked last, to which the focus goes back. @type {HTMLElement | undefined} */
let opener;

/** With no paragraph, it closes. @type {(reason: Reason, show: (order: Order) => void) => void} */
export function drawReason({ paragraphs, reversal }, show) {
  const rows = paragraphs.map((words) => element("p", {}, ...prose(words)));
  if (reversal) rows.push(element("button", { onclick: () => show(reversal) }, "Step through that order"));
  byId("why").hidden = rows.length === 0;
  byId("answer").replaceChildren(...rows);
}

/** The panel comes after every order, which is many stops of Tab away. @param {HTMLElement} line */
export function focusReason(line) {
  opener = line;
  byId("answer").focus({ preventScroll: true });
}

/** @param {() => void} onClose */
export function startReason(onClose) {
  const close = () => {
    const line = opener?.isConnected ? opener : byId("orders").querySelector("[aria-pressed=true]");
    const hadFocus = byId("why").contains(document.activeElement);
    onClose();
    if (hadFocus) line?.focus();
  };
  byId("close-why").onclick = close;
  addEventListener("keydown", ({ key, defaultPrevented }) => {
    if (key === "Escape" && !defaultPrevented && !byId("why").hidden && !byId("gallery").open) close();
  });
}
