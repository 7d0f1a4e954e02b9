// Light or dark: the system's choice, until the visitor makes one.
import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

/** @param {(theme: string) => void} onChange */
export function startTheme(onChange) {
  const { dataset } = document.documentElement;
  const isDark = () =>
    dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const apply = (/** @type {string | null} */ theme) => {
    if (theme === "light" || theme === "dark") onChange((dataset.theme = theme));
  };
  apply(recall("localStorage", "theme"));
  byId("theme").onclick = () => {
    apply(isDark() ? "light" : "dark");
    remember("localStorage", "theme", dataset.theme);
  };
}
