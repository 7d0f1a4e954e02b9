// The language follows what is pasted.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../support/native.mjs";
import { link, visit } from "./visit.mjs";

const example = (file) => readFileSync(join(root, "playground/examples", file), "utf8");
const SCRIPT =
  'Promise.resolve().then(() => console.log("job"));\nprocess.nextTick(() => console.log("tick"));';

test("a pasted program brings its language", () =>
  visit("", async ({ page, open, replace, settled, outputs, text }) => {
    const cases = [
      [example("starving.el"), { lang: "el" }, SCRIPT, "js", "tick,job"],
      [example("module.mjs"), { lang: "mjs" }, SCRIPT, "js", "tick,job"],
      ["", {}, 'tick { log "el" }', "el", "el"],
      ["", { lang: "el" }, "const n: number = 1;\nconsole.log(n);", "ts", "1"],
      ["", { node: 18 }, "console.log(await 2);", "mjs", "2"],
    ];
    for (const [before, fields, pasted, lang, output] of cases) {
      await open(link(before, fields));
      await replace(pasted);
      await settled();
      assert.deepEqual([await page.$eval("#lang", ({ value }) => value), await outputs()], [lang, [output]]);
      assert.match(await text("#switched"), /^The language is now/);
    }
  }));

test("a language stays if the text compiles in it, or only has a slip", () =>
  visit("", async ({ page, open, replace, settled, text }) => {
    for (const [lang, pasted] of [
      ["mjs", SCRIPT],
      ["el", "misspelled(1)"],
      ["js", "let a = ;"],
    ]) {
      await open(link("", { lang }));
      await replace(pasted);
      await settled();
      assert.deepEqual(
        [await page.$eval("#lang", ({ value }) => value), await text("#switched")],
        [lang, ""],
      );
    }
  }));

test("what is typed in another language is offered that one", () =>
  visit(link("", { lang: "el" }), async ({ page, until, settled, outputs }) => {
    await page.type(".cm-content", "console.log(1)");
    await settled();
    await until("#verdict button", /^Run it as JavaScript$/);
    await page.click("#verdict button");
    await settled();
    assert.deepEqual(await outputs(), ["1"]);
  }));
