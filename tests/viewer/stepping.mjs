// Stepping through a run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { view } from "./view.mjs";

const EVERY_QUEUE = `timeout 500 { log "timeout" }
immediate { log "immediate" }
read "missing" { } catch { log "read" }
then { log "job" }
tick { log "tick" }
log "main"`;

test("steps both ways, with the queues, the source and the phase", () =>
  view("queues.el", EVERY_QUEUE, async ({ page, texts, text, press, queues }) => {
    const later = {
      timer: ["500 ms: the timeout block at line 1"],
      pool: ["the read block at line 3"],
      immediate: ["the immediate block at line 2"],
    };
    const atFirst = { tick: ["the tick block at line 5"], promise: ["the then block at line 4"], ...later };
    assert.deepEqual(await queues(), atFirst);
    assert.equal(await press("ArrowRight", "ArrowRight"), 3);
    assert.deepEqual(await queues(), later);
    assert.deepEqual(await texts("#output button"), ["main", "tick", "job"]);
    assert.equal(await text("#source .running"), 'then { log "job" }');
    assert.match(await text("#why"), /No tick is waiting/);
    await page.click("#forward");
    assert.equal(await text("#phases [aria-current]"), "poll");
    await page.click("#back");
    assert.equal(await press("ArrowLeft", "ArrowLeft", "ArrowLeft"), 1);
    assert.deepEqual(await queues(), atFirst);
    assert.deepEqual(await texts("#output button"), ["main"]);
    assert.equal(await press("End"), 6);
    assert.deepEqual(await queues(), {});
    assert.match(await text("#summary"), /longest: the timeout block at line 1/);
  }));

test("jumps by turn, scrubs, plays, follows an output line and keeps the step in the address", () =>
  view("queues.el", EVERY_QUEUE, async ({ page, step, press }) => {
    assert.deepEqual([await press("ArrowDown"), await press("ArrowDown"), await press("ArrowUp")], [4, 6, 4]);
    const { x, y, width, height } = await (await page.$("#scrubber")).boundingBox();
    await page.mouse.move(x + 2, y + height / 2);
    await page.mouse.down();
    assert.equal(await step(), 1);
    await page.mouse.move(x + width * 0.8, y + height / 2);
    await page.mouse.up();
    assert.equal(await step(), 5);
    await page.click("#output button:nth-child(2)");
    assert.equal(await step(), 2);
    await page.waitForFunction(() => location.hash === "#order=1&step=2");
    await page.reload();
    assert.equal(await step(), 2);
    await press("End", "ArrowLeft", "Space");
    await page.waitForFunction(() => location.hash.endsWith("step=6"));
    await page.evaluate(() => (location.hash = "order=99&step=-4"));
    await page.waitForFunction(() => location.hash === "#order=1&step=1");
  }));

test("marks a fork and switches order", () =>
  view(
    "race.el",
    'timeout 0 { log "timeout" }\nimmediate { log "immediate" }',
    async ({ page, text, step, press, queues }) => {
      await page.click("#marks button");
      assert.equal(await step(), 2);
      assert.deepEqual([await text("#output button"), Object.keys(await queues())], ["immediate", ["timer"]]);
      await page.click("#forks button");
      assert.deepEqual(
        [await text("#output button"), Object.keys(await queues())],
        ["timeout", ["immediate"]],
      );
      await page.waitForFunction(() => location.hash === "#order=2&step=2");
      await page.reload();
      await press("o", "End");
      assert.equal(await text("#output button"), "immediate\ntimeout");
      await page.select("#order", "1");
      await press("End");
      assert.equal(await text("#output button"), "timeout\nimmediate");
    },
  ));

test("markup and escapes in the output, the source and the file's name stay text", () => {
  const markup = "</script><img src=x onerror=console.log(1)><!--<script>";
  const program = `console.log("${markup}");\nconsole.log("\x1b[31mred");`;
  return view("<img src=x onerror=console.log(2)>\x1b[1m.js", program, async ({ texts, text }) => {
    assert.deepEqual(await texts("#output button"), [markup, "\\u{1b}[31mred"]);
    assert.equal(await text("#source div"), program.replace("\x1b", "\\u{1b}"));
    assert.equal(await text("#file"), "<img src=x onerror=console.log(2)>\\u{1b}[1m.js");
    assert.deepEqual(await texts("img"), []);
  });
});

test("fits a phone, in light and in dark", () =>
  view("queues.el", EVERY_QUEUE, async ({ page, press }) => {
    await page.setViewport({ width: 360, height: 740 });
    await press("f");
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const first = await paper();
    await press("t");
    assert.notEqual(await paper(), first);
  }));

// What keeps it smooth is that a step draws a bounded number of elements, so that is what is checked.
test("a cut trace of 100,000 steps draws little", (context) =>
  view(
    "long.el",
    "for i in 0..150000 { immediate { log i } }",
    async ({ page, texts, text, press }) => {
      assert.match(await text("#verdict"), /cut after 100000 steps/);
      assert.equal(await press("End", "ArrowLeft"), 99_999);
      assert.equal((await texts("#output button")).at(-1), "99997");
      assert.equal(await text("#queues .more"), "and 49994 more");
      assert.ok((await page.evaluate(() => document.querySelectorAll("*").length)) < 1000);
      const ms = await page.evaluate(() => {
        const start = performance.now();
        for (let i = 0; i < 50; i += 1) document.getElementById("back").click();
        return (performance.now() - start) / 50;
      });
      context.diagnostic(`${ms.toFixed(1)} ms a step`);
    },
    ["--max-trace", "100000"],
  ));
