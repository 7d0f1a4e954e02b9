// The keyboard, a phone, both themes, and screen readers.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { RACE, link, visit } from "./visit.mjs";

/** The rules of WCAG 2.2 AA that a tool can check: names, roles, contrast and the sizes of targets. */
async function assertAccessible(where) {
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

test("all of it works from the keyboard", () =>
  visit("", async ({ page, until, viewer }) => {
    const frame = await viewer();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const tabTo = async (selector) => {
      for (let stops = 0; !(await page.$(`${selector}:focus`)); stops += 1) {
        assert.ok(stops < 20, `Tab does not reach ${selector}`);
        await press("Tab");
      }
    };
    await tabTo("#open-gallery");
    await press("Enter");
    await tabTo("#examples li:nth-child(5) button");
    await press("Enter");
    await until("#verdict", /^Race/);
    await tabTo(".cm-content");
    await tabTo("[data-line='1']");
    await press("Space", "ArrowDown", "Space");
    await until("#answer", /comes before/);
    await tabTo(".order:nth-child(2) .step-through");
    await press("Enter");
    await frame.waitForSelector("#forward:focus");
    await press("Space", "ArrowRight");
    await until("#position", /^Step 3/, frame);
  }));

for (const [size, viewport] of Object.entries({
  wide: { width: 1280, height: 800 },
  narrow: { width: 390, height: 844 },
})) {
  test(`a ${size} screen fits and is accessible, in light and in dark`, () =>
    visit(
      link(`// A race.\n${RACE}`, { why: "1-2", step: 2 }),
      async ({ page, until, viewer, settled, picture }) => {
        const paper = (where) => where.evaluate(() => getComputedStyle(document.body).backgroundColor);
        const papers = [];
        await until("#answer", /comes before/);
        while (papers.length < 2) {
          const frame = await viewer();
          await page.click("#theme");
          papers.push(await paper(page));
          await frame.waitForFunction(
            (colour) => getComputedStyle(document.body).backgroundColor === colour,
            { polling: 20 },
            papers.at(-1),
          );
          await picture(`${size}-${await page.evaluate(() => document.documentElement.dataset.theme)}`);
          await page.$eval("#steps", (steps) => steps.scrollIntoView());
          await picture(`${size}-steps`);
          await page.evaluate(() => scrollTo(0, 0));
          for (const where of [page, frame]) {
            await assertAccessible(where);
            assert.ok(await where.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
          }
        }
        assert.notEqual(...papers);
        await page.click("#theme");
        await page.reload();
        await settled();
        assert.equal(await paper(page), papers[0]);
        await page.click("#guess-first");
        await assertAccessible(page);
        await page.click("#open-gallery");
        await assertAccessible(page);
      },
      viewport,
    ));
}
