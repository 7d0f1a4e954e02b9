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
