// What the headline says of each way in which a program can end, and the advice that goes with it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { link, visit } from "./visit.mjs";

/** What only a terminal has. */
const OF_A_TERMINAL =
  /--[a-z]|docs\/|evloop (run|hunt|explore)|start evloop|name the file|real clock|tsc|save /;

/** Opens a program, and gives its headline. Neither the page nor the viewer may speak of a terminal. */
async function headlineOf({ page, open, text, viewer, until }, program, fields) {
  await open(link(program, fields));
  assert.doesNotMatch(await text("#findings"), OF_A_TERMINAL);
  if (!(await page.$(".fault"))) {
    const frame = await viewer();
    // The steps come after the result, and until then the viewer has those of the program before.
    await until("#source", new RegExp(`^${program.replaceAll("\n", "").replace(/\W/g, ".")}$`), frame);
    await frame.$eval("#last", (button) => button.click());
    assert.doesNotMatch(await frame.text("header, main"), OF_A_TERMINAL);
  }
  return text("#verdict");
}

/** The number of the line that a button leads to. */
async function lineBehind({ page, text }, button) {
  await page.click(button);
  await page.waitForSelector(".cm-focused");
  return Number(await text(".cm-lineNumbers .cm-activeLineGutter"));
}

test("a crash is the headline, is not green, and leads to its line", () =>
  visit("", async (tools) => {
    const racing = `let value = 0;
require("fs").readFile("example.txt", () => (value = 1));
setTimeout(() => {
  if (value !== 1) throw new Error("not loaded");
}, 20);`;
    const branch =
      'const user = Promise.reject(new Error("lost"));\nuser.then(() => {});\nuser.catch(() => {});';
    const cases = [
      [
        'console.log("a");\nsetTimeout(() => consle.log("b"));',
        {},
        /^Crash Uncaught ReferenceError: consle/,
        2,
      ],
      ['// Rejects.\nPromise.reject(new Error("lost"));', {}, /^Crash Unhandled rejection: Error: lost/, 2],
      [
        branch,
        {},
        /^Crash Unhandled rejection: Error: lost\. The promise of the then at line 2 has no handler/,
        2,
      ],
      ['log 1\ntick { throw "boom" }', { lang: "el" }, /^Crash Uncaught "boom"/, 2],
      ['require("lodash");', {}, /^Crash .*Cannot find module.*no packages/, 1],
      [racing, {}, /^Race and crash It fails in 1 of 2 orders on Node 26\. Uncaught Error: not loaded/, 4],
      ["// Deep.\nconst f = () => f() + 1;\nf();", {}, /^Crash .*RangeError.*room for about 900/, 2],
    ];
    for (const [program, fields, headline, line] of cases) {
      assert.match(await headlineOf(tools, program, fields), headline);
      assert.ok(await tools.page.$("#verdict .bad"));
      assert.equal(await lineBehind(tools, "#verdict button"), line);
    }
  }));

test("a run that ends early says under its output what was left waiting", () =>
  visit("", async ({ open, texts }) => {
    const program = (
      body,
    ) => `const sink = new (require("stream").Writable)({ write(chunk, _, done) { ${body} } });
sink.on("finish", () => console.log("finished"));
clearTimeout(setTimeout(() => {}, 5));
sink.end("a");`;
    await open(link(program("")));
    assert.deepEqual(await texts(".never-ran"), [
      "Never ran: the finish listener at line 2: the stream's write at line 1 never called back.",
    ]);
    await open(link(program("done()")));
    assert.deepEqual(await texts(".never-ran"), []);
  }));

test("no other bad end is green either", () =>
  visit("", async (tools) => {
    const cases = [
      ["process.exitCode = 3;", {}, /^Exit code 3 One order/],
      ["await new Promise(() => {});", { lang: "mjs" }, /^Stuck A top-level await never settled/],
      ['require("net").createServer().listen(0);', {}, /^Stuck A server or socket is still open/],
    ];
    for (const [program, fields, headline] of cases) {
      assert.match(await headlineOf(tools, program, fields), headline);
      assert.ok(await tools.page.$("#verdict .bad"));
    }
  }));

test("a refusal is the headline, with its reason and its line", () =>
  visit("", async (tools) => {
    assert.match(
      await headlineOf(tools, '// Serves.\nrequire("http");'),
      /^Refused .*http.* is not modelled/,
    );
    assert.equal(await lineBehind(tools, "#verdict button"), 2);
    assert.match(await (await tools.viewer()).text("#summary"), /evloop stops the run here/);
    const late =
      'let isLate;\nsetTimeout(() => (isLate = true));\nsetImmediate(() => isLate && require("http"));';
    assert.match(await headlineOf(tools, late), /^(No proof|Refused)/);
    assert.match(await tools.text("#findings"), /http.* is not modelled/);
  }));

test("a limit is called a limit, and what kept the program going is above the output", () =>
  visit("", async (tools) => {
    const waits =
      'let isDone = false;\nsetTimeout(() => (isDone = true), 10);\nconsole.log("waiting");\n\nwhile (!isDone) {}';
    const cases = [
      [waits, {}, "the code at line 5 is still running, while 1 timer waits", 5],
      [
        "// Ticks.\nfunction f() { process.nextTick(f) } f()",
        {},
        "the tick at line 2 keeps queuing itself",
        2,
      ],
      [
        "// Jobs.\n(async () => { for (;;) await 1; })();",
        {},
        "the promise chain .* keeps growing.* at line 2",
        2,
      ],
      [
        '# Again.\ninterval 1000 { log "again" }',
        { lang: "el" },
        "the interval block at line 2 has not been cancelled",
        2,
      ],
    ];
    for (const [program, fields, cause, line] of cases) {
      assert.match(
        await headlineOf(tools, program, fields),
        new RegExp(`^Limit evloop gave up at a limit: ${cause}\\. Go to line`),
      );
      assert.equal(await lineBehind(tools, "#verdict button"), line);
    }
    await tools.picture("limit");
    assert.match(await tools.text(".order"), /gave up.*again.*more lines/s);
    assert.ok(await tools.isInView(".order pre"));
    assert.match(
      await headlineOf(tools, "for (let i = 0; i < 1e7; i++) {}"),
      /^(Guaranteed|Limit evloop gave up)/,
    );
    assert.doesNotMatch(await tools.text("#findings"), /never/);
    assert.match(
      await headlineOf(tools, 'const big = "x".repeat(2 ** 29);\nbig.indexOf("y");'),
      /^Limit Out of memory/,
    );
  }));

test("a run of more callbacks than the viewer holds still has its result", () =>
  visit("", async (tools) => {
    const program = 'for i in 0..9000 { tick { } }\nimmediate { log "done" }';
    assert.doesNotMatch(await headlineOf(tools, program, { lang: "el" }), /^Limit/);
    assert.deepEqual(await tools.outputs(), ["done"]);
    assert.match(await (await tools.viewer()).text("#summary"), /trace is cut here/);
  }));

test("a search with no proof gives each reason, and a way to its line", () =>
  visit("", async (tools) => {
    const program = "console.log(Math.random() < 2);\nconsole.log(Date.now() % 2 < 2);";
    assert.match(await headlineOf(tools, program), /^No proof One order found on Node 26/);
    const reasons = (await tools.texts("#reasons li")).sort();
    assert.match(
      reasons.join("\n"),
      /^The program reads the clock at line 2.*\nThe program uses random numbers.*$/,
    );
    assert.equal(await lineBehind(tools, "#reasons ::-p-text(line 2)"), 2);
    assert.match(
      await headlineOf(tools, "// Differs.\n\nconsole.log((1000).toLocaleString());"),
      /^No proof/,
    );
    assert.match(await tools.text("#reasons"), /calls .?toLocaleString.? at line 3/);
    assert.equal(await lineBehind(tools, "#reasons ::-p-text(line 3)"), 3);
  }));

test("advice names what the page has", () =>
  visit("", async (tools) => {
    const cases = [
      ["console.log(1);", { lang: "el" }, /choose "JavaScript" above the program/],
      ['log "a"', {}, /choose "\.el" above the program/],
      ['import "node:fs";', { node: 18 }, /choose "ES module" above the program/],
      ["namespace A { export let b; }", { lang: "ts" }, /write it in plain JavaScript/],
      ["<script>\nlet a;\n</script>", {}, /paste only the program itself/],
      ["fn f() { return 1 + f() }\nf()", { lang: "el" }, /in the playground, calls may nest/],
    ];
    for (const [program, fields, advice] of cases) {
      await headlineOf(tools, program, fields);
      assert.match(await tools.text("#findings"), advice);
    }
  }));
