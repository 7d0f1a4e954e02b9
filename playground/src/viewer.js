// The page of `explain --html`, in a sandboxed frame. `bridge.js` is its side of the conversation.
import { byId } from "./dom.js";

/** @type {HTMLIFrameElement} */
const frame = byId("viewer");
/** What the frame has yet to be told, while it loads. @type {object | undefined} */
let unsent = {};
/** Tells a move that the visitor made from one that a later message has overtaken. */
let serial = 0;
/** Whether the frame has been sent for, and has neither come nor failed. */
let isLoading = false;
/** Whether to scroll to the frame once it has its height. */
let isWanted = false;

/** @param {{ page?: object, order?: number, step?: number, theme?: string, focus?: boolean }} message */
export function tellViewer(message) {
  // It starts late, so as not to delay the first result.
  if (message.page && unsent && !isLoading) [frame.src, isLoading] = ["viewer.html", true];
  if (message.order !== undefined) serial += 1;
  // A sandboxed frame has no origin by which it could be named.
  if (unsent) Object.assign(unsent, message);
  else frame.contentWindow.postMessage({ ...message, serial }, "*");
}

/** Says whether the next step that the viewer shows should be scrolled to. @param {boolean} wanted */
export const wantViewer = (wanted) => void (isWanted = wanted);

/** @type {(onMove: (order: number, step: number) => void, onTheme: (theme: string) => void) => void} */
export function startViewer(onMove, onTheme) {
  frame.onload = () => (isLoading = false);
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data.isReady && unsent) {
      frame.contentWindow.postMessage({ ...unsent, serial }, "*");
      unsent = undefined;
    }
    if (data.height) frame.style.height = `${Number(data.height)}px`;
    if (data.theme) onTheme(data.theme);
    if (data.serial !== serial) return;
    onMove(Number(data.order), Number(data.step));
    if (isWanted) byId("steps").scrollIntoView({ block: "start" });
    isWanted = false;
  });
}
