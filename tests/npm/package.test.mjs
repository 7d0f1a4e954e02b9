// The tarball of `scripts/build-npm`, installed in an empty folder, with no Rust on the path.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { argumentFromWindows, fromWindows, toWindows } from "../../npm/lib/system.js";
import { root } from "../support/native.mjs";

const home = mkdtempSync(join(tmpdir(), "evloop-npm-"));
const [folder, tools] = [join(home, "project"), join(home, "tools")];
const installed = join(folder, "node_modules/evloop");
const env = { PATH: tools, HOME: home, npm_config_offline: "true", npm_config_update_notifier: "false" };

const run = (program, words, options) =>
  spawnSync(program, words, { cwd: folder, env, encoding: "utf8", ...options });
const npx = (words, options) => run("npx", ["evloop", ...words], options);

function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

const API_TEST = `import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { EvloopError, explain, explore, why } from "evloop";

const report = await explore("race.js", { node: 22 });
assert.deepEqual([report.guaranteed, report.complete, report.node, report.orders.length], [false, true, 22, 2]);
const { schedule, stdout } = report.orders[1];
const trace = await explain(new URL("race.js", import.meta.url), { schedule });
assert.equal(trace.steps.map((step) => step.stdout).join(""), stdout);
assert.equal((await explore("-dash.js")).orders[0].stdout, "1\\n");
assert.match(await why("race.js", 1, 2), /This is not guaranteed/);
assert.equal((await explore({ text: "const n: number = 1; console.log(n)", lang: "ts" })).guaranteed, true);
assert.match(await why({ text: "tick { log '-b' }; log '--a'", lang: "el" }, "-b", "--a"), /^"--a" comes before "-b"/);
await assert.rejects(explore({ text: "let = (" }), (error) => error instanceof EvloopError && /SyntaxError/.test(error.message));
await assert.rejects(explore("race.js", { nod: 22 }), /no option "nod"/);
await assert.rejects(explore("race.js", { signal: AbortSignal.abort() }), { name: "AbortError" });
assert.equal(createRequire(import.meta.url)("evloop").explore, explore);`;

before(() => {
  mkdirSync(tools);
  symlinkSync(process.execPath, join(tools, "node"));
  for (const name of ["npm", "npx", "sh"])
    symlinkSync(
      realpathSync(spawnSync("which", [name], { encoding: "utf8" }).stdout.trim()),
      join(tools, name),
    );
  write("package.json", "{}");
  const install = run("npm", ["install", "--no-audit", "--no-fund", join(root, "target/evloop.tgz")]);
  assert.equal(install.status, 0, install.stderr);
  write(
    "race.js",
    'const { first } = require("words");\nsetTimeout(() => console.log(first));\nsetImmediate(() => console.log(require("./lib/second")));',
  );
  write("node_modules/words/package.json", '{ "exports": "./main.js" }');
  write("node_modules/words/main.js", 'exports.first = "timeout";');
  write("lib/second.js", 'module.exports = require("fs").readFileSync("second.txt", "utf8");');
  write("-dash.js", "console.log(1)");
  write("second.txt", "immediate");
  write("api.mjs", API_TEST);
  cpSync(join(root, "examples/flaky-project"), join(folder, "flaky"), { recursive: true });
});

after(() => rmSync(home, { recursive: true }));

function checkCommandAndApi() {
  const { status, stdout, stderr } = npx(["explore", "race.js"]);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^2 orders on Node 26\. There is no other\.[^]*\| immediate[^]*\| timeout/);
  assert.equal(npx(["run", "--virtual", "-"], { input: "exit(7)" }).status, 7);
  const api = run("node", ["api.mjs"]);
  assert.equal(api.status, 0, api.stderr);
}

test("the command and the API work", checkCommandAndApi);

test("the example in the package's README passes", () => {
  write("readme.test.mjs", readFileSync(join(installed, "README.md"), "utf8").match(/```mjs\n([^]*?)```/)[1]);
  const { status, stdout } = run("node", ["readme.test.mjs"]);
  assert.equal(status, 0, stdout);
});

test("hunt finds the race in a project", () => {
  const { status, stdout, stderr } = npx(["hunt", "--first", "--", "node", "flaky/test/settings.test.js"]);
  assert.equal(status, 1, stderr);
  assert.match(stdout, /--schedule \S+/);
});

test("the API hunts, and gives a report when it is stopped", () => {
  write(
    "hunt.mjs",
    `import { hunt } from "evloop";
    const command = ["node", "test/settings.test.js"];
    const { exit, findings } = await hunt(command, { cwd: "flaky", first: true, sameOutput: false, causes: ["timing", "random"] });
    const reset = "kill -USR2 " + process.pid + "; exec node -e 'setTimeout(() => {}, 600000)'";
    const controller = new AbortController();
    process.on("SIGUSR2", () => controller.abort());
    const stopped = await hunt(command, { cwd: "flaky", reset, signal: controller.signal });
    const refusal = await hunt(["no-such-program"]).catch((error) => error.name);
    console.log(JSON.stringify([exit, findings[0].test, stopped.exit, stopped.stopped, refusal]));`,
  );
  const { stdout, stderr } = run("node", ["hunt.mjs"]);
  assert.equal(stdout, '[1,"a change outlasts the defaults",4,"signal","EvloopError"]\n', stderr);
});

test("a signal reaches the native binary, and ends both", async () => {
  const child = spawn(join(folder, "node_modules/.bin/evloop"), ["-e", "log 1; interval 1000 { }"], { env });
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  assert.deepEqual(await once(child, "close"), [null, "SIGTERM"]);
});

test("the types accept a right call and refuse a wrong one", () => {
  write(
    "typed.mts",
    `import { explore, explain, why } from "evloop";
const { orders, guaranteed } = await explore({ text: "" }, { node: 24, timeLimit: 1 });
const phase: string = (await explain("a.js", { schedule: orders[0].schedule })).steps[0].phase;
const words: string = await why("a.js", 1, phase, { maxStall: Number(guaranteed) });
// @ts-expect-error
await explore(words, { node: 11 });`,
  );
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { status, stdout } = run("node", [
    tsc,
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--skipDefaultLibCheck",
    "typed.mts",
  ]);
  assert.equal(status, 0, stdout);
});

test("the playground is served on loopback, and no other file is", async (context) => {
  const child = spawn(join(folder, "node_modules/.bin/evloop"), ["playground"], { env });
  context.after(() => child.kill());
  const [, port] = String(await once(child.stdout, "data")).match(/http:\/\/127\.0\.0\.1:(\d+)\//);
  const ask = async (path) => {
    const [response] = await once(get({ host: "127.0.0.1", port, path, agent: false }), "response");
    return [response.resume().statusCode, response.headers["content-type"].split(";")[0]];
  };
  assert.deepEqual(await ask("/"), [200, "text/html"]);
  assert.deepEqual(await ask("/evloop.wasm.xz"), [200, "application/x-xz"]);
  assert.deepEqual(await ask("/../package.json"), [404, "text/plain"]);
  assert.match(npx(["playground", "--port", port]).stderr, /^error: port \d+ is in use/);
  assert.match(npx(["playground", "--port", "http"]).stderr, /^error: `--port` takes a number/);
});

test("without the native binary, the command and the API still work, and hunt says what it needs", () => {
  rmSync(join(installed, "native"), { recursive: true });
  checkCommandAndApi();
  const { status, stderr } = npx(["hunt", "--", "node", "race.js"]);
  assert.deepEqual([status, /needs evloop's native build for Linux/.test(stderr)], [2, true]);
  const deep = "const f = (n) => (n ? f(n - 1) + 1 : 0); console.log(f(10000))";
  assert.equal(npx(["--virtual", "--lang", "js", "-e", deep]).stdout, "10000\n");
});

test("a path of Windows has a form with a root, and comes back from it", () => {
  assert.equal(fromWindows("C:\\work\\a.js"), "/C:/work/a.js");
  assert.deepEqual(["/C:/work/a.js", "/C:", "lib/a.js"].map(toWindows), ["C:/work/a.js", "C:/", "lib/a.js"]);
});

test("on Windows, an argument that is a path gets that form, and a program's text does not", () => {
  const paths = ["C:\\my work\\b.js", ".\\b.js", "lib\\b.js", "--html=D:\\out.html"];
  assert.deepEqual(paths.map(argumentFromWindows), [
    "/C:/my work/b.js",
    "./b.js",
    "lib/b.js",
    "--html=/D:/out.html",
  ]);
  const others = ["explore", 'log "a\\nb.c"', "console.log('\\t')", "--node=22"];
  assert.deepEqual(others.map(argumentFromWindows), others);
});
