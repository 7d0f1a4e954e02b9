// The page behaves as pages do, and shows what matters on any screen.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "../../npm/lib/serve.js";
import { folder, view } from "./view.mjs";

const PADDING = "\n// A comment.".repeat(100);

test("an uncaught error is in view after long output", () => {
  const program = `for (let i = 0; i < 1000; i++) console.log("line", i);
const descend = (depth) => (depth ? descend(depth - 1) + 1 : JSON.parse(depth).missing.property);
setImmediate(() => { console.log("last words"); descend(30); });`;
  return view("fails.js", program, async ({ page, texts, press, isInView, picture }) => {
    await press("End");
    for (const [width, height] of [
      [1280, 720],
      [390, 844],
    ]) {
      await page.setViewport({ width, height });
      await press("Home", "End");
      await picture(`error-${width}`);
      assert.match((await texts("#output .error"))[0], /TypeError/);
      assert.ok(await isInView("#output .error"));
    }
  });
});

test("Space presses a focused button, and arrows scroll a focused pane", () =>
  view(
    "keys.js",
    `for (const i of [1, 2, 3]) setImmediate(() => {});${PADDING}`,
    async ({ page, text, press }) => {
      await page.focus("#forward");
      assert.deepEqual([await press("Space"), await text("#play")], [2, "Play"]);
      await page.focus("#source");
      assert.equal(await press("ArrowDown", "ArrowDown", "ArrowRight", "PageDown"), 2);
      await page.waitForFunction(() => document.getElementById("source").scrollTop > 0);
      // A button that has reached the end keeps the focus, and keys go on working.
      await page.focus("#last");
      assert.deepEqual([await press("Enter"), await press("ArrowLeft")], [4, 3]);
    },
  ));

// The page is served, since now and then Chromium gives a reloaded `file:` page an empty storage.
test("a theme outlasts a reload", (t) =>
  view("theme.el", "log 1", async ({ page: saved }) => {
    const site = join(folder, "theme");
    cpSync(new URL(saved.url()), join(site, "index.html"));
    const server = await serve(site, 0);
    t.after(() => server.close().closeAllConnections());
    const page = await saved.browser().newPage();
    t.after(() => page.close());
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const first = await paper();
    await page.click("#theme");
    const chosen = await paper();
    await page.reload();
    assert.deepEqual([chosen !== first, await paper()], [true, chosen]);
    await page.click("#theme");
    await page.reload();
    assert.equal(await paper(), first);
  }));

test("a phone shows the source and the output together, and a mark is big enough to tap", () => {
  const program = `for (let i = 0; i < 30; i++) console.log("line", i);
setTimeout(() => { console.log("timeout"); setImmediate(() => console.log("inner")); }, 30);
require("fs").stat(".", () => console.log("stat"));
setImmediate(() => console.log("immediate"));${PADDING}`;
  return view("phone.js", program, async ({ page, step, isInView, picture }) => {
    await page.setViewport({ width: 390, height: 844 });
    await page.reload();
    const marks = await page.$$eval("#marks button", (all) =>
      all.map((mark) => mark.getBoundingClientRect().toJSON()),
    );
    for (const [i, { width, height, left }] of marks.entries())
      assert.ok(width >= 44 && height >= 44 && left >= (marks[i - 1]?.right ?? 0));
    await page.mouse.click(marks[0].left + 3, marks[0].top + 3);
    await picture("phone");
    assert.equal(await step(), 2);
    assert.ok((await isInView("#source .running")) && (await isInView("#output .running")));
    assert.deepEqual(await page.evaluate(() => [scrollY, document.documentElement.scrollWidth <= 390]), [
      0,
      true,
    ]);
  });
});

test("a long path, a fork with many orders and much that never ran leave the source and the output in view", () => {
  const path = "packages/a_service_with_a_long_name/src/handlers/requests.el";
  const program = `log "main"
for i in 0..4 { stat "." { log "stat", i } }
timeout 0 { log "timeout" }
timeout 9000 { log "last"; exit(0) }${"\ntimeout 60000 { }".repeat(12)}`;
  return view(path, program, async ({ page, texts, press, isInView, picture }) => {
    await page.select("#order", "23");
    for (const [width, height] of [
      [320, 640],
      [390, 844],
      [1280, 640],
    ]) {
      await page.setViewport({ width, height });
      for (const [keys, notes, least] of [
        [["Home", "f"], "#forks button", 4],
        [["End"], "#summary p", 10],
      ]) {
        await press(...keys);
        await picture(`crowded-${width}-${keys.at(-1)}`);
        assert.ok((await texts(notes)).length >= least);
        for (const part of ["#source .running", "#output button:last-child"])
          assert.ok(await isInView(part), `${part} at ${width}, after ${keys}`);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      }
    }
  });
});
