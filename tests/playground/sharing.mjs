// The address, and what a stranger's link cannot do.
import assert from "node:assert/strict";
import { test } from "node:test";
import { RACE, link, visit, visitAfresh } from "./visit.mjs";

test("the address holds the program, the version, the order, the step and the question", async () => {
  const written = `// Grüße 😀\nconst delay: number = 0;\n${RACE}`;
  const isRestored = async ({ page, program, until, viewer }) => {
    assert.equal(await program(), written);
    assert.deepEqual(await page.$$eval("#lang, #node", (all) => all.map(({ value }) => value)), ["ts", "20"]);
    await until(".order[aria-current] h3", /^2\./);
    await until("#answer", /comes before/);
    const frame = await viewer();
    await until("#causes", /^Order 2/, frame);
    await until("#position", /^Step 3/, frame);
    // A link with a step leads to it.
    await page.waitForFunction(
      () => document.getElementById("viewer").getBoundingClientRect().bottom <= innerHeight,
    );
  };
  let fragment;
  await visit("", async (tools) => {
    const { page, context, replace, settled, until, viewer, program } = tools;
    await page.select("#lang", "ts");
    await page.select("#node", "20");
    await replace(written);
    // At once, before the address has caught up.
    await page.reload();
    await settled();
    assert.equal(await program(), written);
    const frame = await viewer();
    for (const line of [1, 2]) await page.click(`.order:nth-child(2) [data-line='${line}']`);
    await until("#causes", /^Order 2/, frame);
    await frame.$eval("#last", (button) => button.click());
    await page.waitForFunction(() => location.hash.includes("step=3"));
    await context.overridePermissions(new URL(page.url()).origin, [
      "clipboard-read",
      "clipboard-sanitized-write",
    ]);
    await page.click("#share");
    await until("#copied", /Link copied/);
    fragment = new URL(await page.evaluate(() => navigator.clipboard.readText())).hash;
    assert.match(fragment, /^#v=2&lang=ts&node=20&order=v\d-n20\S+&step=3&why=1-2&length=\d+&code=[\w-]+$/);
  });
  await visitAfresh(fragment, isRestored);
});

test("a link that cannot be read says why, and one with a stale place still opens", () =>
  visit(link("1", { v: 3 }), async ({ page, text, until, outputs, viewer }) => {
    assert.match(await text("#link-trouble"), /another version/);
    for (const fragment of [
      "#v=1&lang=js&node=26&code=%%%",
      link("1", { lang: "constructor" }),
      link("1", { node: 11 }),
    ]) {
      await page.evaluate((fragment) => {
        document.getElementById("link-trouble").textContent = "";
        location.hash = fragment;
      }, fragment);
      await until("#link-trouble", /damaged/);
    }
    const stale = link(RACE, { order: "--html=x", step: 999, why: "7-9" });
    await page.evaluate((fragment) => (location.hash = fragment), stale);
    await until("#verdict", /^Race/);
    assert.ok(await page.$("#why[hidden]"));
    await until("#position", /^Step 3 of 3/, await viewer());
    assert.equal((await outputs()).length, 2);
  }));

test("a link is damaged wherever it is cut", () =>
  visit("", async ({ page }) => {
    const links = [link("1 + 2 + 3", { order: "v1-n26", step: 2, why: "1-2", guess: "" }), link("")];
    const cuts = links.flatMap((whole) =>
      Array.from({ length: whole.length - 2 }, (_, i) => whole.slice(0, i + 2)),
    );
    const accepted = await page.evaluate(
      (fragments) =>
        fragments.filter((fragment) => {
          history.replaceState(null, "", fragment);
          dispatchEvent(new Event("hashchange"));
          const { hidden, textContent } = document.getElementById("link-trouble");
          return hidden || !textContent.startsWith("This link is damaged");
        }),
      [...cuts, ...links],
    );
    assert.deepEqual(accepted, links);
  }));

test("a stored link of version 1 still opens", () =>
  visit(
    "#v=1&lang=el&node=22&step=2&why=1-2&guess=shown&code=dGljayB7IGxvZyAidGljayIgfQpsb2cgIm1haW4i",
    async ({ text, program, outputs, until, viewer }) => {
      assert.equal(await program(), 'tick { log "tick" }\nlog "main"');
      assert.equal(await text("#verdict"), "Guaranteed One order on Node 22, guaranteed.");
      assert.deepEqual([await outputs(), await text("#judgement")], [["main,tick"], ""]);
      await until("#answer", /^"main" comes before "tick"/);
      await until("#position", /^Step 2 of 2/, await viewer());
    },
  ));

test("a program from a link is text, and reaches neither the page nor the worker", () => {
  const markup = "</script><img src=x onerror=console.log(1)>";
  const program = `console.log("${markup}");
console.log(["window", "document", "postMessage", "importScripts", "XMLHttpRequest"].filter((name) => name in globalThis).length);
console.log(require("fs").readdirSync("..").join(), require("fs").readdirSync(".").join());
setImmediate({ ["${markup}"]() { throw new Error("${markup}"); } }["${markup}"]);`;
  return visit(link(program, { why: "1-2" }), async ({ page, texts, until, viewer }) => {
    assert.deepEqual(await texts(".order .line"), [markup, "0", "playground example.txt,main.js"]);
    await until("#answer", /<img src=x/);
    const frame = await viewer();
    await until("#source", /XMLHttpRequest/, frame);
    await frame.$eval("#last", (button) => button.click());
    assert.equal((await frame.texts("#output button"))[0], markup);
    assert.deepEqual([await page.$("img[src=x]"), await frame.$("img")], [null, null]);
    assert.equal(await frame.evaluate(() => origin), "null");
  });
});
