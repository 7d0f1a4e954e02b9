// Real browsers for the tests. `$CHROMIUM` and `$FIREFOX` name other binaries.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import puppeteer from "puppeteer-core";

/** @param {"chromium" | "firefox"} name */
export function launch(name) {
  const find = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();
  if (name === "firefox")
    return puppeteer.launch({
      browser: name,
      executablePath: process.env.FIREFOX ?? find("firefox-esr"),
      timeout: 120_000,
    });
  // Chromium refuses to start its sandbox as root.
  const args = process.getuid() === 0 ? ["--no-sandbox"] : [];
  return puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? find("chromium"),
    args,
    timeout: 120_000,
  });
}

/** Gives a list that collects whatever the page logs, throws, or requests without being allowed to. */
export function watch(page, isAllowed) {
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("request", (request) => {
    const address = request.url().split("#")[0];
    if (address !== "data:," && !isAllowed(address)) troubles.push(address);
  });
  return troubles;
}

/** For a page or a frame. */
export function reading(page) {
  // One round trip, where `$$eval` would make a handle for each element.
  const texts = (selector) =>
    page.evaluate(
      (selector) => Array.from(document.querySelectorAll(selector), (each) => each.textContent),
      selector,
    );
  // Nothing covers or clips either its top or its bottom.
  const isInView = (selector) =>
    page.$eval(selector, (target) => {
      const { left, top, bottom } = target.getBoundingClientRect();
      return [top + 2, bottom - 2].every((y) => target.contains(document.elementFromPoint(left + 12, y)));
    });
  return { texts, text: async (selector) => (await texts(selector)).join("\n"), isInView };
}

/** Saves a picture for a person to look at, if `$SCREENSHOTS` names a folder. */
export async function photograph(page, name) {
  if (!process.env.SCREENSHOTS) return;
  mkdirSync(process.env.SCREENSHOTS, { recursive: true });
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

/** The rules of WCAG 2.2 AA that a tool can check: names, roles, contrast and the sizes of targets. */
export async function assertAccessible(where) {
  await where.evaluate(axe.source);
  const found = await where.evaluate(async () => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const { violations } = await window.axe.run({
      runOnly,
      iframes: false,
      preload: false,
      resultTypes: ["violations"],
    });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`),
    );
  });
  assert.deepEqual(found, []);
}
