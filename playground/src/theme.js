// Light or dark: the system's choice, until the visitor makes one.
import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

/** Gives a function that makes a choice. @param {(theme: string) => void} onChange */
export function startTheme(onChange) {
  const { dataset } = document.documentElement;
  const isDark = () =>
    dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const apply = (/** @type {string | null} */ theme) => {
    if (theme === "light" || theme === "dark") onChange((dataset.theme = theme));
  };
  apply(recall("localStorage", "theme"));
  const choose = (/** @type {string} */ theme) => {
    apply(theme);
    remember("localStorage", "theme", dataset.theme);
  };
  byId("theme").onclick = () => choose(isDark() ? "light" : "dark");
  return choose;
}
