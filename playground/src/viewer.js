// The page of `explain --html`, in a sandboxed frame. `bridge.js` is its side of the conversation.
import { byId } from "./dom.js";

/** @type {HTMLIFrameElement} */
const frame = byId("viewer");
/** What the frame has yet to be told, while it loads. @type {object | undefined} */
let unsent = {};
/** Tells a move that the visitor made from one that a later message has overtaken. */
let serial = 0;

/** @param {{ page?: object, order?: number, step?: number, theme?: string, focus?: boolean }} message */
export function tellViewer(message) {
  // It starts late, so as not to delay the first result.
  if (message.page && !frame.src) frame.src = "viewer.html";
  if (message.order !== undefined) serial += 1;
  // A sandboxed frame has no origin by which it could be named.
  if (unsent) Object.assign(unsent, message);
  else frame.contentWindow.postMessage({ ...message, serial }, "*");
}

/** @param {(order: number, step: number) => void} onMove */
export function startViewer(onMove) {
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data.isReady && unsent) {
      frame.contentWindow.postMessage({ ...unsent, serial }, "*");
      unsent = undefined;
    }
    if (data.height) frame.style.height = `${Number(data.height)}px`;
    if (data.serial === serial) onMove(Number(data.order), Number(data.step));
  });
}
