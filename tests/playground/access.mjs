// The keyboard, a phone, both themes, and screen readers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../support/browser.mjs";
import { PHONE, RACE, SMALL_PHONE, WIDE, link, visit } from "./visit.mjs";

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
    await page.focus("footer a");
    await tabTo("#open-gallery");
    await press("Enter");
    await tabTo("#examples li:nth-child(5) button");
    await press("Enter");
    await until("#verdict", /^Race/);
    await tabTo(".cm-content");
    await tabTo("[data-line='1']");
    await press("Space", "ArrowDown", "Space");
    await until("#answer", /comes before/);
    await press("Escape");
    await tabTo(".order:nth-child(2) .step-through");
    await press("Enter");
    await frame.waitForSelector("#forward:focus");
    await press("Space", "ArrowRight");
    await until("#position", /^Step 3/, frame);
  }));

for (const [size, viewport] of Object.entries({ wide: WIDE, narrow: PHONE })) {
  test(`a ${size} screen fits and is accessible, in light and in dark`, () =>
    visit(
      link(`// A race.\n${RACE}`, { why: "1-2", step: 2 }),
      async ({ page, until, viewer, picture }) => {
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
        await page.click("#guess-first");
        await assertAccessible(page);
        await page.click("#open-gallery");
        await assertAccessible(page);
        await page.keyboard.press("Escape");
      },
      viewport,
    ));
}

test("T in the viewer changes the theme of the whole page, and that outlasts a reload", () =>
  visit(link(RACE), async ({ page, viewer, settled }) => {
    const paper = (where) => where.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const [frame, before] = [await viewer(), await paper(page)];
    await page.click(".step-through");
    await frame.waitForSelector("#forward:focus");
    await page.keyboard.press("t");
    await page.waitForFunction(
      (colour) => getComputedStyle(document.body).backgroundColor !== colour,
      {},
      before,
    );
    const chosen = await paper(frame);
    assert.equal(await paper(page), chosen);
    await page.reload();
    await settled();
    assert.deepEqual([await paper(page), chosen === before], [chosen, false]);
  }));

test("among many orders, the focus goes to the reason, and Escape brings it back", () =>
  visit(
    link('for i in 0..3 { stat "." { log i } }\nimmediate { log "i" }', { lang: "el" }),
    async ({ page, until, isInView, picture }) => {
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      await page.focus("[data-line='1']");
      await press("Space", "ArrowDown", "Space");
      await until("#answer:focus", /comes before/);
      await picture("why-among-many");
      assert.ok(await isInView("#answer"));
      // Nothing that has the focus is hidden behind the reason.
      await page.focus("[data-line='2']");
      for (let stop = 0; stop < 8; stop += 1) {
        await press("Tab");
        assert.ok(await isInView(":focus"), `stop ${stop}`);
      }
      await page.focus("#answer");
      await press("Escape");
      assert.ok((await page.$("#why[hidden]")) && (await page.$(".order:first-child [data-line='2']:focus")));
    },
    PHONE,
  ));

test("every kind of result fits the smallest phone, and is accessible", () =>
  visit(
    "",
    async ({ page, open, viewer, until }) => {
      const long = "a_name_that_is_much_too_long_for_one_line_of_a_phone";
      const programs = [RACE, `${long}();`, `let ${long} = ;`, `console.log(Date.now() > 0, "${long}");`];
      for (const program of programs) {
        await open(link(program));
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), program);
        assert.ok(await page.$eval("#findings", (pane) => pane.scrollWidth <= pane.clientWidth), program);
        if (program !== RACE) await assertAccessible(page);
      }
      const frame = await viewer();
      await until("#source", /Date/, frame);
      assert.ok(await frame.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    },
    SMALL_PHONE,
  ));
