// Keeps the whole state in the address's fragment, which a browser sends to no server.
import { recall, remember } from "./storage.js";

/** @import { State } from "./answers.js" */

const VERSION = "2";
/** It has no `length`, so only some cuts of its links can be told. */
const FIRST_VERSION = "1";
const LANGUAGES = ["el", "js", "mjs", "ts"];
const NODES = [10, 18, 20, 22, 24, 26];
/** Browsers refuse an address that changes as often as a held key repeats. */
const PAUSE_MS = 350;

/** @param {string} text */
const toBase64Url = (text) =>
  btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replace(/=+$/, "");

/** @param {string} code */
const fromBase64Url = (code) =>
  new TextDecoder("utf-8", { fatal: true }).decode(
    Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0)),
  );

/** @param {string | null} list */
const numbersIn = (list) => [...new Set(list?.match(/\d{1,6}/g)?.map(Number))];

/** @param {State} state */
export function fragmentOf({ text, lang, node, order, step, asked, guess, isShown }) {
  const fields = new URLSearchParams({ v: VERSION, lang, node: String(node) });
  if (order) fields.set("order", order);
  if (step > 0) fields.set("step", String(step + 1));
  if (asked.length > 0) fields.set("why", asked.join("-"));
  if (guess) fields.set("guess", [...(isShown ? ["shown"] : []), ...guess].join("-"));
  // These two come last, so that a cut anywhere takes from the code.
  const code = toBase64Url(text);
  fields.set("length", String(code.length));
  fields.set("code", code);
  return `#${fields}`;
}

/** Throws words for a visitor if the link cannot be read. @type {(fragment: string) => State} */
function stateOf(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const [version, lang, node, guess] = ["v", "lang", "node", "guess"].map((name) => fields.get(name));
  if (version && version !== VERSION && version !== FIRST_VERSION)
    throw new Error(
      "This link is in the format of another version of the playground, which this one cannot read.",
    );
  const damaged = new Error("This link is damaged, perhaps because it was cut short.");
  if (!version || !fields.has("code") || !LANGUAGES.includes(lang) || !NODES.includes(Number(node)))
    throw damaged;
  // Of a field that has lost its "=", the value is empty too.
  const isWhole = fields.get("length") === String(fields.get("code").length) && fragment.includes("code=");
  if (version === VERSION && !isWhole) throw damaged;
  try {
    return {
      text: fromBase64Url(fields.get("code")).replace(/\r\n?/g, "\n"),
      lang: /** @type {State["lang"]} */ (lang),
      node: Number(node),
      order: fields.get("order") ?? "",
      step: Math.max(0, (numbersIn(fields.get("step"))[0] ?? 1) - 1),
      asked: numbersIn(fields.get("why")).slice(0, 2),
      guess: guess === null ? null : numbersIn(guess),
      isShown: Boolean(guess?.startsWith("shown")),
    };
  } catch {
    throw damaged;
  }
}

let timer = 0;
let unwritten = "";
let hasJustReloaded = performance.getEntriesByType("navigation")[0]?.toJSON().type === "reload";

export function flushAddress() {
  clearTimeout(timer);
  if (unwritten) history.replaceState(null, "", unwritten);
  [timer, unwritten] = [0, ""];
}

/** @param {State} state */
export function writeAddress(state) {
  unwritten = fragmentOf(state);
  // A reload that starts within the pause has the old address, and finds the new one here.
  remember("sessionStorage", "unwritten", `${location.hash}\n${unwritten}`);
  timer ||= setTimeout(flushAddress, PAUSE_MS);
}

/** Back then leads to what was there before. @param {State} state */
export function pushAddress(state) {
  flushAddress();
  remember("sessionStorage", "unwritten", "");
  history.pushState(null, "", fragmentOf(state));
}

/** Undefined if the address has no program. */
export function readAddress() {
  const [before, after] = (recall("sessionStorage", "unwritten") ?? "").split("\n");
  unwritten = hasJustReloaded && after && before === location.hash ? after : "";
  hasJustReloaded = false;
  remember("sessionStorage", "unwritten", "");
  flushAddress();
  return location.hash.length > 1 ? stateOf(location.hash) : undefined;
}
