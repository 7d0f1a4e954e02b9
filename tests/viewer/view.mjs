// Opens the pages that evloop writes, in Chromium, or with `VIEWER_BROWSER=firefox` in Firefox.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, photograph, reading, watch } from "../support/browser.mjs";
import { evloop } from "../support/native.mjs";

const browserName = process.env.VIEWER_BROWSER ?? "chromium";
export const folder = mkdtempSync(join(tmpdir(), "evloop-viewer-"));
let browser;
let pages = 0;

before(async () => {
  browser = await launch(browserName);
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

export function writeFiles(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Runs `check` on a program's page. */
export function view(name, program, check, options = []) {
  writeFiles({ [name]: program });
  const path = join(folder, `page-${(pages += 1)}.html`);
  execFileSync(evloop, ["explain", name, "--html", path, ...options], { cwd: folder, stdio: "pipe" });
  return open(path, check);
}

/** The page must log nothing and ask for nothing. */
export async function open(path, check) {
  const [address, page] = [pathToFileURL(path).href, await browser.newPage()];
  const troubles = watch(page, (requested) => requested === address);
  await page.setViewport({ width: 1280, height: 720 });
  await page.goto(address);
  const { texts, text, isInView } = reading(page);
  const step = async () => Number((await text("#position")).match(/\d+/)[0]);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key === "Space" ? " " : key);
    return step();
  };
  const queues = () =>
    page.evaluate(() =>
      Object.fromEntries(
        Array.from(document.querySelectorAll("[data-queue]:has(li)"), (queue) => [
          queue.dataset.queue,
          [...queue.querySelectorAll("li")].map((row) => row.textContent),
        ]),
      ),
    );
  const picture = (name) => photograph(page, `${browserName}-${name}`);
  try {
    await check({ page, texts, text, step, press, queues, isInView, picture });
    assert.deepEqual(troubles, []);
  } finally {
    await page.close();
  }
}
