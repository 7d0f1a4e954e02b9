// What the page says is so at that step, in that order.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { evloop, root } from "../support/native.mjs";
import { folder, view, writeFiles } from "./view.mjs";

test("the code after an await is shown in its own file, at its line", () => {
  writeFiles({ "load.js": "// Loads.\nexports.load = async () => {\n  await null;\n  return 1;\n};" });
  return view("awaits.js", 'require("./load.js").load();', async ({ text, press }) => {
    assert.equal(await text("#file"), "awaits.js");
    await press("ArrowRight");
    assert.deepEqual([await text("#file"), await text("#source .running")], ["load.js", "  await null;"]);
    assert.match(await text("#running"), /await.* load\.js:3/);
  });
});

test("each order has its own files, in whatever sequence it loads them", () => {
  const module = (name) => `process.nextTick(() => console.log("in ${name}"));`;
  writeFiles({ "a.js": module("a"), "b.js": module("b") });
  const program = 'setTimeout(() => require("./a.js"));\nsetImmediate(() => require("./b.js"));';
  return view("both.js", program, async ({ page, texts, text }) => {
    const seen = [];
    for (const order of ["0", "1"]) {
      await page.select("#order", order);
      for (const line of [1, 2]) {
        await page.click("#last");
        await page.click(`#output button:nth-child(${line})`);
        const name = (await texts("#output button")).at(-1).at(-1);
        assert.deepEqual([await text("#file"), await text("#source div")], [`${name}.js`, module(name)]);
        assert.ok((await text("#running")).includes(`${name}.js:1`));
        seen.push(name);
      }
    }
    assert.ok(["abba", "baab"].includes(seen.join("")), seen.join(""));
  });
});

test("every order has all its causes, and a label of its own", () => {
  const program = `timeout 0 { log "timeout" }
immediate { log "immediate" }
timeout 50 {
  timeout 0 { log "later timeout" }
  stat "." { log "stat" }
}`;
  return view("causes.el", program, async ({ page, texts, text, press, picture }) => {
    const { orders } = JSON.parse(execFileSync(evloop, ["explore", "causes.el", "--json"], { cwd: folder }));
    const causesOf = (order) => orders[order].causes.map((cause) => cause.replaceAll("`", ""));
    assert.ok(orders.some(({ causes }) => causes.length > 1));
    const labels = (await texts("#order option")).map((label) => label.replace(/^\d+: /, ""));
    assert.equal(new Set(labels).size, orders.length, labels.join("\n"));
    await press("f");
    await picture("causes");
    const offered = await page.$$eval("#forks button", (all) =>
      all.map((way) => [way.dataset.order, way.textContent]),
    );
    assert.ok(offered.some(([order]) => causesOf(order).length > 1));
    for (const [order, words] of offered)
      for (const cause of causesOf(order)) assert.ok(words.includes(cause), words);
    for (const order of orders.keys()) {
      await page.select("#order", String(order));
      const words = await text("#causes");
      for (const part of [...causesOf(order), orders[order].schedule]) assert.ok(words.includes(part), words);
    }
  });
});

test("a piece of a line, and a change of reference, each appear at their step", () => {
  const program = `const timer = setTimeout(() => {}, 5000);
process.stdout.write("one");
process.nextTick(() => { process.stdout.write(" two"); timer.unref(); });
process.nextTick(() => { process.stdout.write(" three\\n"); timer.ref(); });
process.nextTick(() => timer.unref());`;
  return view("pieces.js", program, async ({ text, press, queues }) => {
    const seen = [];
    while (seen.length < 4) {
      seen.push([await text("#output button"), (await queues()).timer[0].includes("unreferenced")]);
      await press("ArrowRight");
    }
    assert.deepEqual(seen, [
      ["one", false],
      ["one two", true],
      ["one two three", false],
      ["one two three", true],
    ]);
  });
});

test("timers are listed as they will fire", () => {
  const program = `timeout 3000 { }
let dropped = timeout 2000 { }
timeout 1000 { timeout 2500 { }; timeout 500 { cancel dropped } }`;
  return view("timers.el", program, async ({ press, queues }) => {
    const delays = async () => (await queues()).timer.map((row) => parseInt(row, 10));
    assert.deepEqual(await delays(), [1000, 2000, 3000]);
    await press("ArrowRight");
    assert.deepEqual(await delays(), [500, 2000, 3000, 2500]);
  });
});

test("whatever is left out is counted", () => {
  const program = `for i in 0..20 { tick { } }
for i in 0..500 { log i }
let long = "x"
for i in 0..12 { long += long }
log long${"\n# A comment.".repeat(400)}`;
  return view("much.el", program, async ({ texts, text, isInView, picture }) => {
    await picture("much");
    assert.deepEqual(await texts("#queues .more"), ["and 12 more"]);
    assert.equal(await text("[data-queue=tick] h3"), "Ticks (20)");
    assert.equal(await text("#output .more"), "Show 201 earlier lines");
    assert.equal(await text("#output-pane h2"), "Output so far, 501 lines");
    assert.match(await text("#output button:last-child"), /x… and 2,096 more characters$/);
    assert.equal(await text("#source .more"), "Show 105 later lines");
    assert.ok((await isInView("#output-pane h2")) && (await isInView("[data-queue=tick] h3")));
  });
});

test("all that one step logs can be read, and so can a long source", () => {
  const program = `for i in 1..2001 { log i }${"\n# A comment.".repeat(400)}`;
  return view("thousands.el", program, async ({ page, texts }) => {
    for (const rest of ["Show 1,700 earlier lines", "Show 700 earlier lines"]) {
      assert.deepEqual(await texts("#output .more"), [rest]);
      await page.click("#output .more");
    }
    assert.deepEqual(
      await texts("#output button"),
      Array.from({ length: 2000 }, (_, i) => String(i + 1)),
    );
    await page.click("#source .more");
    assert.equal((await texts("#source > *")).length, 401);
  });
});

test("orders have names of their own, however alike their lines begin, and wherever they part", () => {
  const program = `let start = "the request to the payments service has"
for word in ["failed", "finished", "fallen"] {
  stat "." { log start, word; log "and"; log "so"; log "on" }
}`;
  return view("alike.el", program, async ({ texts }) => {
    const labels = (await texts("#order option")).map((label) => label.replace(/^\d+: | \([^(]*\)$/g, ""));
    assert.deepEqual([labels.length, new Set(labels).size], [6, 6], labels.join("\n"));
    assert.match(labels[0], /^the request.* failed → … → the request.* finished$/);
  });
});

test("both streams read as a terminal shows them", () =>
  view(
    "streams.js",
    "console.log(1); console.error(2); console.log(3); console.warn(4); console.log(5);",
    async ({ texts }) => {
      assert.deepEqual(await texts("#output button"), ["1", "2", "3", "4", "5"]);
      assert.deepEqual(await texts("#output .error"), ["2", "4"]);
    },
  ));

test("the pool and the closing handles are listed as their callbacks will run", async () => {
  const pool = `const fs = require("fs"), crypto = require("crypto");
crypto.pbkdf2("a", "b", 100000, 32, "sha256", () => console.log("hash"));
fs.readFile(__filename, () => console.log("read"));
fs.stat(__filename, () => console.log("stat"));`;
  const phases = readFileSync(join(root, "examples/every-phase.el"), "utf8");
  for (const [name, program, queue, step] of [
    ["pool.js", pool, "pool", 1],
    ["phases.el", phases, "close", 9],
  ]) {
    await view(name, program, async ({ text, press, queues }) => {
      await press(...Array(step - 1).fill("ArrowRight"));
      const listed = (await queues())[queue];
      assert.ok(new Set(listed).size > 1, listed.join());
      for (const waiting of listed) {
        // What is left of the queue shows which of them has just run.
        while ((await queues())[queue]?.includes(waiting)) await press("ArrowRight");
        assert.ok((await text("#running")).includes(waiting), `${waiting}, of ${listed}`);
      }
    });
  }
});

test("the step that reports an unhandled rejection is told in a sentence", () =>
  view("rejects.js", 'Promise.reject(new Error("lost"));', async ({ text, press }) => {
    await press("End");
    assert.equal(await text("#running"), "Running the check for unhandled rejections.");
    assert.match(await text("#summary .error"), /Error: lost/);
  }));
