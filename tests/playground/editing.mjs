// From a program to its orders, its steps and its errors.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { RACE, link, site, visit, visitAfresh } from "./visit.mjs";

test("the site is under 1.5 MB with gzip", (context) => {
  const bytes = readdirSync(site).reduce(
    (sum, name) => sum + gzipSync(readFileSync(join(site, name))).length,
    0,
  );
  context.diagnostic(`${bytes} bytes`);
  assert.ok(bytes < 1_500_000);
});

const tenLines = (word) => `const fs = require("node:fs");
async function load() {
  await null;
  console.log("${word}");
}
setTimeout(() => console.log("timeout"), 0);
setImmediate(() => console.log("immediate"));
fs.stat("example.txt", () => console.log("stat"));
process.nextTick(() => console.log("tick"));
load();`;

// The times depend on the machine, so they are only reported.
test("a first visit has a result, and so has each edit", (context) =>
  visitAfresh("", async ({ page, text, outputs, replace, until, viewer }) => {
    const answer = () => page.evaluate(() => performance.getEntriesByName("answer")[0].toJSON());
    const { startTime, duration } = await answer();
    assert.deepEqual(await outputs(), ["main,tick,promise,timeout"]);
    assert.equal(await text("#verdict"), "Guaranteed One order on Node 26, guaranteed.");
    const [frame, times] = [await viewer(), []];
    for (let edit = 0; edit < 7; edit += 1) {
      await replace(tenLines(`edit ${edit}`));
      await until("#source", new RegExp(`edit ${edit}`), frame);
      assert.ok((await outputs())[0].startsWith(`tick,edit ${edit},`));
      times.push(Math.round((await answer()).duration));
    }
    context.diagnostic(
      `first result at ${Math.round(startTime + duration)} ms; edits took ${times.join(", ")} ms`,
    );
  }));

test("typing gives every order with its cause, and any can be stepped through", () =>
  visit(link(""), async ({ page, text, texts, outputs, until, viewer }) => {
    await page.type(".cm-content", RACE);
    await until("#verdict", /^Race 2 orders on Node 26/);
    assert.deepEqual((await outputs()).sort(), ["immediate,timeout", "timeout,immediate"]);
    assert.match(await text(".causes"), /^When .*the timeout at line 1/);
    const frame = await viewer();
    await page.click(".order:nth-child(2) .step-through");
    await until("#causes", /^Order 2/, frame);
    await frame.waitForSelector("#forward:focus");
    await page.keyboard.press("End");
    await until("#position", /^Step 3/, frame);
    assert.equal((await frame.texts("#output button")).join(), (await outputs())[1]);
    await frame.select("#order", "0");
    await until(".order[aria-current] h3", /^1\./);
    assert.equal((await texts(".order[aria-current]")).length, 1);
  }));

test("an order that the viewer does not hold at first can be stepped through too", () =>
  visit(
    link('for i in 0..4 { stat "." { log i } }\nimmediate { log "i" }', { lang: "el" }),
    async ({ page, outputs, until, viewer }) => {
      await page.click("#more");
      await page.click(".order:nth-child(30) .step-through");
      const frame = await viewer();
      await until("#causes", /^Order 30,/, frame);
      await frame.$eval("#last", (button) => button.click());
      assert.equal((await frame.texts("#output button")).join(), (await outputs())[29]);
    },
  ));

test("two lines give the reason for their order", () =>
  visit(link(RACE), async ({ page, text, until, outputs, viewer }) => {
    const [first, second] = (await outputs())[1].split(",");
    await page.click(".order:nth-child(2) [data-line='2']");
    assert.match(await text("#answer"), /second line/);
    await page.click(".order:nth-child(2) [data-line='1']");
    await until("#answer", new RegExp(`^"${first}" comes before "${second}".*This is not guaranteed`));
    await page.click("#answer button");
    await until("#causes", /^Order 1/, await viewer());
  }));

test("errors are at their lines in each language, and go when they are mended", () =>
  visit(
    link('log "😀"\nlog "😀", missing', { lang: "el" }),
    async ({ page, text, until, replace, outputs, picture }) => {
      const marked = () =>
        page.$eval(".cm-line:has(.cm-lintRange, .cm-lintPoint)", (line) => line.textContent);
      assert.equal(await text(".cm-lintRange-error"), "missing");
      await picture("error");
      await page.click("#faults button");
      await page.keyboard.type("1 # ");
      await until("#verdict", /^Guaranteed/);
      assert.deepEqual(
        [await outputs(), await text(".cm-lintRange-error"), await text("#faults")],
        [["😀,😀 1"], "", ""],
      );
      const wrong = [
        ["js", "let a = 1;\nlet b = ;", /main\.js:2/],
        ["ts", "let a: number = 1;\nlet b: = 2;", /main\.ts:2/],
        ["mjs", "await 1;\nexport { a b };", /main\.mjs:2/],
      ];
      for (const [lang, program, place] of wrong) {
        await replace(program);
        await page.select("#lang", lang);
        await until("#faults", place);
        assert.equal(await marked(), program.split("\n")[1]);
      }
      await replace('console.log("before");\n  null.property;');
      await until("#orders pre", /TypeError/);
      assert.equal(await text(".cm-lintRange-error"), "null.property;");
      await replace('import "node:cluster";');
      await until("#orders pre", /cluster/);
    },
  ));

test("an error comes into view, above the last result only if that is of the same program", () =>
  visit(link("for (let i = 0; i < 90; i++) console.log(i);"), async (tools) => {
    const { page, until, outputs, isInView, replace, open } = tools;
    await page.$eval("#findings", (findings) => (findings.scrollTop = 1e6));
    await page.type(".cm-content", ")");
    await until("#verdict", /^1 error/);
    assert.ok((await isInView("#verdict")) && (await isInView(".fault")));
    assert.equal((await outputs()).length, 1);
    const isBare = async () => (await outputs()).length === 0 && (await page.$("#steps[hidden]"));
    await replace("let other = ;");
    await until("#faults", /let other/);
    assert.ok(await isBare());
    await open(link("console.log(1)"));
    await open(link("let linked = ;"));
    assert.ok(await isBare());
  }));

test("both streams read as a terminal shows them, in the result and in the viewer", () =>
  visit(
    link("console.log(1); console.error(2); console.log(3); console.warn(4); console.log(5); // both"),
    async (tools) => {
      const frame = await tools.viewer();
      await tools.until("#source", /both/, frame);
      assert.deepEqual(
        [await tools.outputs(), (await frame.texts("#output button")).join()],
        [["1,2,3,4,5"], "1,2,3,4,5"],
      );
    },
  ));

test("a long output can be read to its end, and asked about there", () =>
  visit(link("for (let i = 1; i <= 1000; i++) console.log(`line ${i}`);"), async ({ page, texts, until }) => {
    await page.click(".more-lines");
    assert.deepEqual(
      await texts(".order .line"),
      Array.from({ length: 1000 }, (_, i) => `line ${i + 1}`),
    );
    for (const line of [999, 1000]) await page.click(`[data-line='${line}']`);
    await until("#answer", /^"line 999" comes before "line 1000"/);
  }));
