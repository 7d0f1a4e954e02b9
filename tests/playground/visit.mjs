// Serves the site of `scripts/build-site` on loopback, and visits it in Chromium.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before } from "node:test";
import { serve } from "../../npm/lib/serve.js";
import { launch, photograph, reading, watch } from "../support/browser.mjs";
import { root } from "../support/native.mjs";

export const site = join(root, "target/site");
export const RACE =
  'setTimeout(() => console.log("timeout"), 0);\nsetImmediate(() => console.log("immediate"));';
let browser;
let server;

before(async () => {
  [browser, server] = await Promise.all([launch(process.env.VIEWER_BROWSER ?? "chromium"), serve(site, 0)]);
});

after(async () => {
  await browser?.close();
  server?.close();
});

/** Written out here, so that a change of the format, which would break old links, fails the tests. */
export const link = (text, fields = {}) =>
  `#${new URLSearchParams({ v: 1, lang: "js", node: 26, ...fields, code: Buffer.from(text).toString("base64url") })}`;

/** Runs `check` as a new visitor. The page must log nothing, and ask nothing of another server. */
export async function visit(fragment, check, viewport = { width: 1280, height: 800 }) {
  const origin = `http://127.0.0.1:${server.address().port}/`;
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  const troubles = watch(page, (address) => address.startsWith(origin) || address.startsWith("data:image/"));
  const { texts, text } = reading(page);
  const until = (selector, pattern, where = page) =>
    where
      .waitForFunction(
        (selector, source) => new RegExp(source).test(document.querySelector(selector)?.textContent ?? ""),
        { polling: 20, timeout: 60_000 },
        selector,
        pattern.source,
      )
      .catch(async () => assert.match(await reading(where).text(selector), pattern));
  const settled = () => page.waitForSelector("#result[aria-busy=false]", { timeout: 60_000 });
  const tools = {
    page,
    context,
    texts,
    text,
    until,
    settled,
    outputs: () =>
      page.$$eval(".order", (all) =>
        all.map((order) => [...order.querySelectorAll(".line")].map((line) => line.textContent).join()),
      ),
    program: async () => (await texts(".cm-line")).join("\n"),
    /** Pastes over the whole program. */
    async replace(program) {
      await page.focus(".cm-content");
      await page.keyboard.down("Control");
      await page.keyboard.press("a");
      await page.keyboard.up("Control");
      await page.$eval(
        ".cm-content",
        (editor, program) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", program);
          editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        },
        program,
      );
    },
    async viewer() {
      const frame = await page.waitForFrame((each) => each.url().includes("viewer.html"));
      await frame.waitForSelector("body:not([hidden]) #source div");
      return Object.assign(frame, reading(frame));
    },
    picture: (name) => photograph(page, `playground-${name}`),
  };
  try {
    await page.setViewport(viewport);
    await page.goto(origin + fragment);
    await settled();
    await check(tools);
    assert.deepEqual(troubles, []);
  } finally {
    await context.close();
  }
}
