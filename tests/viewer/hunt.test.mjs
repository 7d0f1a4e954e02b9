// The page of a hunt, under each runner, and that of `explain --real`. Needs `npm install` in tests/hunt/newer, and
// Node 22 from scripts/install-peers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { realpathSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assertAccessible } from "../support/browser.mjs";
import { evloop, root } from "../support/native.mjs";
import { folder, open, writeFiles } from "./view.mjs";

const node = realpathSync(join(process.env.PEERS ?? join(homedir(), ".cache/evloop-peers"), "bin/node22"));
const packages = join(root, "tests/hunt/newer/node_modules");
const env = {
  ...process.env,
  PATH: [dirname(evloop), dirname(node), join(packages, ".bin"), process.env.PATH].join(":"),
  // Under these, the project's test runner would report to ours, and the hunt to GitHub.
  NODE_TEST_CONTEXT: undefined,
  GITHUB_ACTIONS: undefined,
};
const shell = (command, cwd = folder) => spawnSync("sh", ["-c", command], { cwd, env, encoding: "utf8" });

const CHECKS = `const fs = require("node:fs");
exports.isSound = async () => {
  console.log("of another test");
  await fs.promises.stat(__filename);
};
exports.isInTime = async () => {
  let isLoaded = false;
  fs.readFile(__filename, () => (isLoaded = true));
  await new Promise((resolve) => setTimeout(resolve, 20));
  console.log("loaded:", isLoaded);
  if (!isLoaded) throw new Error("<b>not loaded</b>");
};
`;
const tests = (head, wrap = (name) => `() => checks.${name}()`) =>
  `${head}\ntest("is sound", ${wrap("isSound")});\ntest("it's in time", ${wrap("isInTime")});\n`;
const [required, imported] = [
  'const checks = require("./checks.cjs");',
  'import checks from "./checks.cjs";',
];
const RUNNERS = {
  "node:test": ["node --test", "node.cjs", tests(`${required} const { test } = require("node:test");`)],
  Jest: ["jest", "jest.test.js", tests(required)],
  Vitest: ["vitest run", "vitest.spec.mjs", tests(`${imported} import { test } from "vitest";`)],
  mocha: ["mocha", "mocha.cjs", tests(`${required} const test = it;`)],
  AVA: [
    "ava",
    "ava.mjs",
    tests(`${imported} import test from "ava";`, (name) => `async (t) => t.pass(await checks.${name}())`),
  ],
  tap: ["node", "tap.cjs", tests(`${required} const { test } = require("tap");`)],
};

writeFiles({ "package.json": "{}", "checks.cjs": CHECKS });
symlinkSync(packages, join(folder, "node_modules"));

/** The middle of the circle at the end of each bar that `selector` finds. */
const endsOf = (page, selector) =>
  page.$$eval(`${selector} span`, (all) => all.map((end) => end.getBoundingClientRect().x + 12));

for (const [runner, [command, file, program]] of Object.entries(RUNNERS)) {
  test(`under ${runner}, the page shows the race, and its command replays the failure`, () => {
    writeFiles({ [file]: program });
    const hunt = shell(`evloop hunt --first --causes timing --html hunt.html -- ${command} ${file}`);
    assert.equal(hunt.status, 1, hunt.stdout + hunt.stderr);
    return open(join(folder, "hunt.html"), async ({ page, text, texts, queues, isInView, picture }) => {
      await picture(`hunt-${file}`);
      assert.equal(await text("#findings h2"), "Flaky it's in time");
      assert.ok(await isInView("#findings h2"));
      assert.match(await text("#findings .error"), /<b>not loaded<\/b>/);
      assert.match(
        await text("#findings"),
        /It fails when fs\.readFile at checks\.cjs:8.* takes \d+ ms: \d+ of \d+ replays/,
      );
      const replay = shell(await text(".replay code"));
      assert.equal(replay.status, 1, replay.stdout + replay.stderr);
      assert.match(replay.stdout + replay.stderr, /not loaded/);

      const [read, timer] = [
        "the fs.readFile callback at checks.cjs:8",
        "the setTimeout callback after 20 ms at checks.cjs:9",
      ];
      const labels = (await texts(".passing .label")).filter(Boolean);
      assert.deepEqual(
        labels.map((label) => label.replace(/, from.*/, "")),
        [read, timer],
      );
      const ends = await Promise.all(
        [".passing .bar.late", ".passing .bar.ahead", ".failing .bar.ahead", ".failing .bar.late"].map(
          (bar) => endsOf(page, bar),
        ),
      );
      assert.ok(ends[0][0] < ends[1][0] && ends[2][0] < ends[3][0], `${ends}`);

      await page.click(".failing .bar.ahead");
      assert.match(await text("#running"), /^Running the setTimeout callback at checks\.cjs:9/);
      assert.match(await text("#source .running"), /setTimeout/);
      assert.deepEqual((await queues()).pool, [read]);
      await page.keyboard.press("End");
      assert.deepEqual(await texts("#output button"), ["loaded: false"]);
      assert.match(await text("#summary"), /^The test fails/);

      await page.click(".passing .bar.late");
      const steps = [];
      for (await page.keyboard.press("Home"); steps.length < 4; await page.keyboard.press("ArrowRight"))
        steps.push((await text("#running")).replace(/ at .*/, ""));
      assert.deepEqual(steps, [
        "Running the test's code",
        "Running the fs.readFile callback",
        "Running the setTimeout callback",
        "Running isInTime after await",
      ]);
      assert.deepEqual(await texts("#output button"), ["loaded: true"]);
    });
  });
}

test("a page of several findings works by keyboard, at 390 px and in both themes", () => {
  const path = join(folder, "project.html");
  const hunt = shell(
    `evloop hunt --runs 6 --causes timing --html ${path} -- node --test`,
    join(root, "examples/flaky-project"),
  );
  assert.equal(hunt.status, 1, hunt.stdout + hunt.stderr);
  return open(path, async ({ page, text, texts, isInView, picture }) => {
    const tabTo = async (selector) => {
      for (let stops = 0; !(await page.$(`${selector}:focus`)); stops += 1) {
        assert.ok(stops < 30, `Tab does not reach ${selector}`);
        await page.keyboard.press("Tab");
      }
    };
    assert.deepEqual(await texts("#findings h2"), [
      "Flaky the newer save wins",
      "Flaky a change outlasts the defaults",
    ]);
    await tabTo("li:last-child .replay button");
    await page.keyboard.press("Enter");
    assert.equal(await page.evaluate(() => `${getSelection()}`), await text("li:last-child .replay code"));
    await tabTo("li:last-child .choose");
    await page.keyboard.press("Enter");
    assert.match(await text("#runs"), /a change outlasts/);
    await tabTo(".passing .bar.late");
    await page.keyboard.press("Enter");
    assert.match(await text("#source .running"), /readFile/);
    assert.equal(await text("#sides [aria-pressed=true]"), "Passing run");
    await page.waitForFunction(() => location.hash.startsWith("#finding=2&order=1"));
    await page.reload();
    assert.match(await text("#running"), /readFile/);

    for (const width of [1280, 390]) {
      await page.setViewport({ width, height: 844 });
      for (let themes = 0; themes < 2; themes += 1) {
        await page.keyboard.press("t");
        await page.evaluate(() => scrollTo(0, 0));
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
        await assertAccessible(page);
        await picture(`hunt-${width}-${await page.evaluate(() => document.documentElement.dataset.theme)}`);
      }
    }
    await page.click(".failing .bar.ahead");
    await page.evaluate(
      () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
    );
    assert.ok(await isInView("#source .running"));
  });
});

test("a hunt with no flaky test has a page too", () => {
  writeFiles({ "broken.js": 'throw new Error("always");' });
  assert.equal(shell("evloop hunt --runs 2 --html broken.html -- node broken.js").status, 3);
  return open(join(folder, "broken.html"), async ({ page, text }) => {
    await page.keyboard.press("ArrowRight");
    assert.match(
      await text("#findings"),
      /^Broken broken\.js.*Error: always.*It fails however it is run\.$/s,
    );
    assert.ok(await page.$eval("main", (main) => !main.checkVisibility()));
  });
});

test("the page of a program on real Node has a lane for its worker", () => {
  const program = join(root, "tests/cases/beyond/worker-prints-late.js");
  assert.equal(shell(`evloop explain --real ${program} --html real.html`).status, 0);
  return open(join(folder, "real.html"), async ({ page, text, texts, picture }) => {
    assert.equal(await text("#title"), "worker-prints-late.js on real Node 22");
    assert.deepEqual(await texts(".loop .label"), ["main", "worker 1"]);
    await page.click(".loop + .loop .mark");
    assert.match(await text("#running"), /^Running the main script at line 1 in worker 1, set at line 3/);
    assert.match(await text("#why"), /It prints “worker, first worker, second”/);
    await picture("real");
  });
});
