// Two runs side by side.
import assert from "node:assert/strict";
import { test } from "node:test";
import { view } from "./view.mjs";

const VERSIONS = ["--diff", "10", "26"];

test("two versions of Node open where they part, and a click moves to either", () =>
  view(
    "versions.el",
    'timeout 5 { log "one"; then { log "job" } }\ntimeout 5 { log "two" }',
    async ({ page, texts, text, step, isInView, picture }) => {
      await picture("diff");
      assert.deepEqual(await texts("#comparison h2"), ["On Node 10", "On Node 26"]);
      assert.equal(await text("#comparison > p"), "◆ The runs part at step 3.");
      assert.deepEqual(await texts("#comparison .parting q"), ["two", "job"]);
      assert.deepEqual([await step(), await text("#title")], [3, "versions.el on Node 26"]);
      assert.ok(await isInView("#source .running"));
      await page.click("#comparison [data-run='0'][data-step='3']");
      assert.equal(await text("#title"), "versions.el on Node 10");
      assert.deepEqual(await texts("#output button"), ["one", "two", "job"]);
      await page.setViewport({ width: 390, height: 844 });
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390));
    },
    VERSIONS,
  ));

test("runs that never part say so", () =>
  view(
    "same.el",
    "for i in 0..300 { tick { } }",
    async ({ texts, text }) => {
      assert.equal(await text("#comparison > p"), "Both runs take the same steps.");
      assert.deepEqual(await texts("#comparison .parting"), []);
      assert.deepEqual(await texts("#comparison .more"), Array(2).fill("Show 101 earlier steps"));
    },
    VERSIONS,
  ));
