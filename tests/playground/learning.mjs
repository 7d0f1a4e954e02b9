// The gallery, and guessing.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { evloop, root } from "../support/native.mjs";
import { RACE, link, visit } from "./visit.mjs";

const folder = join(root, "playground/examples");
const examples = JSON.parse(readFileSync(join(folder, "index.json"), "utf8"));
const RACES = ["timeout-or-immediate.js", "delays.js", "lost-update.ts"];

/** What real Node prints. `scripts/install-peers` installs it. */
function onNode(file, version) {
  const node = join(process.env.PEERS ?? join(homedir(), ".cache/evloop-peers"), `bin/node${version}`);
  const [path, options] = [
    join(folder, file),
    { cwd: join(root, "examples"), encoding: "utf8", stdio: "pipe" },
  ];
  const words = file.endsWith(".el") ? ["-e", execFileSync(evloop, ["convert", path], options)] : [path];
  return execFileSync(node, words, options).trimEnd().replaceAll("\n", ",");
}

test("each example has its sentence, and lists the order that real Node prints", () =>
  visit("", async ({ page, text, outputs, until, settled, program, picture }) => {
    await page.click("#open-gallery");
    await picture("gallery");
    await page.click("#examples li:first-child button");
    for (const [index, { file, title, notice, node }] of examples.entries()) {
      if (index > 0) await page.click("#next");
      await settled();
      assert.deepEqual(
        [await text("#lesson-title"), await text("#notice")],
        [`${index + 1}. ${title}`, notice.replaceAll("`", "")],
      );
      assert.match(await text("#verdict"), RACES.includes(file) ? /^Race/ : /^Guaranteed/, file);
      assert.ok((await outputs()).includes(onNode(file, node)), file);
    }
    await page.select("#node", "22");
    await until("#verdict", /Node 22/);
    assert.deepEqual(await outputs(), [onNode("node-10.js", 22)]);
    assert.notEqual(onNode("node-10.js", 22), onNode("node-10.js", 10));
    await page.goBack();
    await until("#lesson-title", /^11\./);
    assert.match(await program(), /beforeExit/);
  }));

test("a guess is judged against every order, and nothing is given away before", () =>
  visit(
    link(`${RACE}\nconsole.log("main");`, { guess: "" }),
    async ({ page, text, texts, settled, picture }) => {
      const place = async (...lines) => {
        for (const line of lines) await page.click(`#unplaced ::-p-text(${line})`);
      };
      const verdicts = [];
      const guesses = ["timeout main immediate", "main immediate timeout", "main timeout immediate"];
      for (const guess of guesses) {
        const shown = await page.evaluate(() => document.body.innerText);
        assert.doesNotMatch(shown, /usual order|Race|Step by step/);
        await place(...guess.split(" ").slice(0, 2));
        if (verdicts.length === 0) {
          await picture("guess");
          await page.reload();
          await settled();
          assert.deepEqual(await texts("#placed button"), ["timeout", "main"]);
        }
        await place(guess.split(" ")[2]);
        await page.click("#check");
        assert.match(await text("#verdict"), /^Race/);
        verdicts.push(await text("#judgement"));
        if (verdicts.length === 2) {
          await page.reload();
          await settled();
          assert.equal(await text("#judgement"), verdicts[1]);
        }
        await page.click("#guess-first");
        await page.click("#guess-first");
      }
      assert.match(verdicts[0], /^Node never prints that.*line 1, "timeout"/);
      assert.match(
        verdicts.slice(1).sort().join("\n"),
        /^Node can print that.*order 2.* when .*\nRight: that is the usual order/,
      );
    },
  ));

test("guessing can be turned on among the examples, which a click outside closes", () =>
  visit("", async ({ page, until }) => {
    await page.click("#open-gallery");
    await page.click("#gallery-guess");
    assert.equal((await page.$$("#gallery[open] :checked, #guess-first:checked")).length, 2);
    await page.mouse.click(2, 2);
    assert.equal(await page.$("#gallery[open]"), null);
    await until("#verdict", /^Your guess/);
  }));

test("a double click moves one line of a guess, and picks one line of an output", () =>
  visit(link('for (const line of "abcd") console.log(line);', { guess: "" }), async ({ page, texts }) => {
    await page.click("#unplaced button", { count: 2 });
    assert.equal((await texts("#placed button")).length, 1);
    for (const line of [2, 3]) await page.click(`#unplaced button:nth-child(${line})`);
    await page.click("#placed button", { count: 2 });
    assert.equal((await texts("#placed button")).length, 2);
    await page.click("#give-up");
    await page.click("[data-line='2']", { count: 2 });
    assert.deepEqual(await texts("[aria-pressed=true]"), ["b"]);
  }));

test("a guess is not judged where there is no proof", () =>
  visit("", async ({ page, open, text }) => {
    const random = 'for (const line of Math.random() < 0.5 ? "ab" : "ba") console.log(line);';
    const stopped = 'console.log("a"); console.log("b"); require("http");';
    const cases = [
      [random, "ab", /random numbers/],
      [random, "ba", /random numbers/],
      [stopped, "ab", /could not follow this program to its end/],
    ];
    for (const [program, guess, reason] of cases) {
      await open(link(program, { guess: "" }));
      for (const line of guess) await page.click(`#unplaced ::-p-text(${line})`);
      await page.click("#check");
      assert.match(await text("#judgement.unsure"), /^Not judged/);
      assert.match(await text("#judgement"), reason);
    }
  }));
