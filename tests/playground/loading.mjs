// An engine that does not arrive, or does not come back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { link, spoilDownloads, visit, visitAfresh } from "./visit.mjs";

const unavailable = (response) => response.writeHead(503).end();
const garbled = (response) => response.end("not an engine");

test("a download that fails is tried again, by itself and then on request", () => {
  spoilDownloads(garbled, unavailable, unavailable, unavailable);
  return visitAfresh(link("console.log(1)"), async ({ page, text, settled, outputs, troubles }) => {
    assert.match(await text("#verdict"), /^No engine The engine could not be loaded: the server says 503/);
    // The fourth download fails too, and the fifth needs no click.
    await page.click("#verdict button");
    await settled();
    assert.deepEqual(await outputs(), ["1"]);
    for (const logged of troubles.splice(0)) assert.match(logged, /503/);
  });
});

test("the page outlives a program that nothing in the engine can stop", () =>
  visit("", async ({ page, until, replace, settled, outputs }) => {
    await replace(`JSON.parse("[".repeat(1e6))`);
    await settled();
    await until("#verdict", /^(Crash|Limit)/);
    // The test holds the watchdog's timer, and so need not wait for it.
    await page.evaluate(() => {
      const { setTimeout } = window;
      window.setTimeout = (callback, ms, ...rest) => {
        if (ms === 10_000) Object.assign(window, { setTimeout, runOutOfPatience: callback });
        return setTimeout(ms === 10_000 ? () => {} : callback, ms, ...rest);
      };
    });
    await replace("Array.prototype.copyWithin.call({ length: 2 ** 53 - 1 }, 0, 1);");
    await page.waitForFunction(() => window.runOutOfPatience);
    await page.click("#open-gallery");
    assert.ok(await page.$("#gallery[open]"));
    await page.keyboard.press("Escape");
    await page.evaluate(() => window.runOutOfPatience());
    await until("#verdict", /^Limit The program was still busy after 10 seconds/);
    await replace('console.log("alive")');
    await until("#verdict", /^Guaranteed/);
    assert.deepEqual(await outputs(), ["alive"]);
  }));
