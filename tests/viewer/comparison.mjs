// Two runs side by side.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { evloop, root } from "../support/native.mjs";
import { folder, open, view } from "./view.mjs";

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

test("a hunt shows its passing run beside its failing one", () => {
  const path = join(folder, "hunt.html");
  // Under this variable, the project's test runner would report to ours.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const command = ["hunt", "--first", "--html", path, "--", process.execPath, "test/settings.test.js"];
  const hunt = spawnSync(evloop, command, {
    cwd: join(root, "examples/flaky-project"),
    env,
    encoding: "utf8",
  });
  assert.equal(hunt.status, 1, hunt.stdout + hunt.stderr);
  return open(path, async ({ texts, text, isInView, picture }) => {
    await picture("hunt");
    const [passing, failing] = await texts("#comparison h2");
    assert.equal(passing, "Passing");
    assert.match(failing, /^Failing, when \w/);
    const parting = await texts("#comparison .parting");
    assert.notEqual(parting[0], parting[1]);
    assert.ok(hunt.stdout.includes((await texts(".schedule"))[1]));
    assert.ok(await isInView("#comparison .parting.running"));
    assert.ok(await isInView("#source .running"));
    assert.match(await text("#verdict"), /^a change outlasts the defaults: AssertionError: expected/);
  });
});
