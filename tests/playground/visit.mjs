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
export const [WIDE, PHONE, SMALL_PHONE] = [
  { width: 1280, height: 800 },
  { width: 390, height: 844 },
  { width: 320, height: 640 },
];
let browser;
let server;
let shared;
const spoiled = [];

before(async () => {
  [browser, server] = await Promise.all([launch(process.env.VIEWER_BROWSER ?? "chromium"), serve(site, 0)]);
  const [answer] = server.listeners("request");
  server.removeAllListeners("request").on("request", (request, response) => {
    if (request.url.endsWith(".xz") && spoiled.length > 0) spoiled.shift()(response);
    else answer(request, response);
  });
});

after(async () => {
  await browser?.close();
  server?.close();
});

/** Written out here, so that a change of the format, which would break old links, fails the tests. */
export function link(text, fields = {}) {
  const code = Buffer.from(text).toString("base64url");
  return `#${new URLSearchParams({ v: 2, lang: "js", node: 26, ...fields, length: code.length, code })}`;
}

/**
 * Runs `check` on the one page that most tests share, since loading the engine is the slow part. The page must
 * log nothing, and ask nothing of another server.
 */
export async function visit(fragment, check, viewport = WIDE) {
  const tools = (shared ??= await arrive(""));
  await tools.page.bringToFront();
  await tools.page.setViewport(viewport);
  // An empty address would keep "Guess first" as the last test left it.
  if (!fragment) await tools.open(link(""));
  await tools.open(fragment);
  await check(tools);
  assert.deepEqual(tools.troubles.splice(0), []);
}

/** The same for a new visitor, with nothing stored. */
export async function visitAfresh(fragment, check, viewport = WIDE) {
  const tools = await arrive(fragment, viewport);
  try {
    await check(tools);
    assert.deepEqual(tools.troubles, []);
  } finally {
    await tools.context.close();
  }
}

/** Spoils the next downloads of the engine, one for each of `answers`. */
export const spoilDownloads = (...answers) => spoiled.push(...answers);

async function arrive(fragment, viewport = WIDE) {
  const origin = `http://127.0.0.1:${server.address().port}/`;
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  const troubles = watch(page, (address) => address.startsWith(origin) || address.startsWith("data:image/"));
  const { texts, text } = reading(page);
  const until = (selector, pattern, where = page) =>
    where
      .waitForFunction(
        (selector, source) =>
          new RegExp(source, "s").test(document.querySelector(selector)?.textContent ?? ""),
        { polling: 20, timeout: 60_000 },
        selector,
        pattern.source,
      )
      .catch(async () => assert.match(await reading(where).text(selector), pattern));
  const settled = () => page.waitForSelector("#result[aria-busy=false]", { timeout: 60_000 });
  const tools = {
    page,
    context,
    troubles,
    isInView: reading(page).isInView,
    /** Follows a link within the page. */
    async open(fragment) {
      await page.evaluate((fragment) => {
        scrollTo(0, 0);
        history.pushState(null, "", fragment || "#");
        dispatchEvent(new Event("hashchange"));
      }, fragment);
      await settled();
    },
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
  await page.setViewport(viewport);
  await page.goto(origin + fragment);
  await settled();
  return tools;
}
