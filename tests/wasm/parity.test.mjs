// The WebAssembly engine prints what the native one does, byte for byte. Needs `scripts/build-wasm`.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { after, test } from "node:test";
import { Worker } from "node:worker_threads";
import { evloop, root } from "../support/native.mjs";

const scratch = mkdtempSync(join(tmpdir(), "evloop-wasm-"));
const worker = new Worker(new URL("worker.mjs", import.meta.url), { resourceLimits: { stackSizeMb: 256 } });
after(() => {
  rmSync(scratch, { recursive: true });
  return worker.terminate();
});

const natively = (words, cwd) =>
  new Promise((resolve) =>
    execFile(evloop, words, { cwd, maxBuffer: Infinity }, (error, stdout, stderr) =>
      resolve({ exit: error?.code ?? 0, stdout, stderr }),
    ).stdin.end(),
  );

function inWasm(words, cwd) {
  process.chdir(cwd);
  worker.postMessage(words);
  return new Promise((resolve) => worker.once("message", resolve));
}

const both = (words, cwd = scratch) => Promise.all([natively(words, cwd), inWasm(words, cwd)]);

/** Gives what both have printed. */
async function same(words, cwd) {
  const [native, wasm] = await both(words, cwd);
  assert.deepEqual(wasm, native, words.join(" "));
  return native;
}

function programsIn(folder) {
  const names = readdirSync(join(root, folder)).filter((name) => /\.(el|[cm]?[jt]s)$/.test(name));
  assert.ok(names.length > 0, folder);
  return names.map((name) => join(root, folder, name));
}

/** Fails with every program that differs. A simulated run writes nothing, so each runs where it is. */
async function forEach(context, programs, check) {
  const complaints = [];
  for (const path of programs)
    await check(basename(path), dirname(path)).catch((error) =>
      complaints.push(`${error.message}\n${JSON.stringify([error.actual, error.expected])?.slice(0, 1500)}`),
    );
  context.diagnostic(`${programs.length - complaints.length} of ${programs.length} programs agree`);
  assert.equal(complaints.length, 0, complaints.join("\n\n"));
}

const cases = readdirSync(join(root, "tests/cases"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .flatMap(({ name }) => programsIn(`tests/cases/${name}`));
const scripts = ["tests/javascript", "tests/language", "tests/typescript"].flatMap(programsIn);

test("every recorded program prints the same on simulated time", (context) =>
  forEach(context, [...cases, ...scripts], (name, cwd) => same(["run", "--virtual", name], cwd)));

test("the language's scripts agree with a collection at every allocation", (context) =>
  forEach(context, programsIn("tests/language"), (name, cwd) =>
    same(["run", "--virtual", "--gc-stress", name], cwd),
  ));

test("every recorded case has the same report", async (context) => {
  const endless = [];
  const isCut = ({ stdout }) => stdout.includes("it ran out of time");
  await forEach(context, cases, async (name, cwd) => {
    const words = (seconds) => ["explore", name, "--all", "--jobs", "1", "--time-limit", seconds];
    let [native, wasm] = await both(words("3"), cwd);
    // What a search has found when its time is up depends on the machine.
    if (isCut(native) && isCut(wasm)) return endless.push(name);
    if (isCut(native)) native = await natively(words("600"), cwd);
    if (isCut(wasm)) wasm = await inWasm(words("600"), cwd);
    assert.deepEqual(wasm, native, name);
  });
  context.diagnostic(`of those, both engines ran out of time on: ${endless.join(", ")}`);
  assert.ok(endless.length < cases.length / 10);
});

test("the other commands, versions and seeds agree on the field cases", (context) =>
  forEach(context, programsIn("tests/cases/field"), async (name, cwd) => {
    await same(["explain", name, "--json", "--node", "18", "--seed", "7"], cwd);
    await same([name.endsWith(".el") ? "convert" : "check", name], cwd);
  }));

test("why, a page, a script for Node and help are the same", async () => {
  const race = join(root, "examples/timeout-races-immediate.el");
  const [token] = (await same(["why", race, "timeout", "immediate"])).stdout.match(/v1-\S+/);
  await same(["force", race, "--schedule", token]);
  await same(["explore", race, "--node", "all", "--json", "--jobs", "1"]);
  await same(["explore", "--help"]);
  await natively(["explain", race, "--html", "native.html"], scratch);
  await inWasm(["explain", race, "--html", "wasm.html"], scratch);
  assert.equal(...["wasm.html", "native.html"].map((name) => readFileSync(join(scratch, name), "utf8")));
});

test("errors are the same", async () => {
  writeFileSync(join(scratch, "own.el"), "log 1");
  symlinkSync("own.el", join(scratch, "link"));
  const calls = [
    ["check", "missing.el"],
    ["check", "."],
    ["check", "/dev/zero", "--max-source-size", "1K"],
    ["check", "-e", "timeout { log"],
    ["check", "--lang", "ts", "-e", "let x: = 1"],
    ["explain", "own.el", "--html", "link"],
    ["explain", "own.el", "--html", "no/such/folder"],
    ["explor"],
    ["--virtual", "-e", "fn f() { f() }; f()"],
    ["--virtual", "-e", "while true { }", "--max-steps", "100000"],
    ["--virtual", "--lang", "js", "-e", "require('./missing')"],
  ];
  for (const words of calls) assert.notEqual((await same(words)).exit, 0, words.join(" "));
});

test("nothing depends on the width of an address", async () => {
  const el = "let xs = [1, 2]; log xs[4294967296], slice(xs, 4294967296), slice(xs, -4294967297)";
  assert.equal((await same(["--virtual", "-e", el])).exit, 0);
  const js = `const queue = Array.from({ length: 5000 }, (_, i) => ({ i }));
    for (let i = 0; i < 20000; i++) i % 3 ? queue.push(queue.shift()) : queue.unshift(...queue.splice(0, 2).reverse());
    console.log(queue.length, queue.reduce((sum, { i }, at) => sum + i * at, 0));
    const depth = (n) => (n ? depth(n - 1) + 1 : 0);
    try { console.log(depth(10000)); depth(Infinity) } catch (error) { console.log(error.name) }`;
  assert.match((await same(["--virtual", "--lang", "js", "-e", js])).stdout, /10000\nRangeError/);
});

test("a search ends at its time limit, and memory at its own", async () => {
  const endless = await inWasm(
    ["explore", "-e", "while true { }", "--max-steps", "99999999999999", "--time-limit", "0.2"],
    scratch,
  );
  assert.match(endless.stdout, /incomplete/);
  const greedy = "const all = []; for (;;) all.push('x'.repeat(1000) + all.length)";
  const full = await inWasm(["--virtual", "--lang", "js", "--max-memory", "16M", "-e", greedy], scratch);
  assert.deepEqual([full.exit, /out of memory/.test(full.stderr)], [1, true], full.stderr);
});

test("what needs Linux says so", async () => {
  for (const words of [
    ["hunt", "--runs", "3", "--", "npm", "test"],
    ["steer", "node"],
    ["-e", "log 1"],
    [],
  ]) {
    const { exit, stderr } = await inWasm(words, scratch);
    assert.deepEqual([exit, /needs evloop's native build for Linux/.test(stderr)], [2, true], stderr);
  }
});
