// Writes a suite of ten files, with eight flaky tests and a broken one: node write.js RUNNER TESTS FOLDER
"use strict";

const { mkdirSync, writeFileSync } = require("node:fs");
const { flaky, request, sound } = require("./checks.js");

const FILES = 10;
const [runner, count, folder] = process.argv.slice(2);

const imports = (name, module) =>
  ["ava", "vitest"].includes(runner)
    ? `import ${name} from "${module}";`
    : `const ${name} = require("${module}");`;
const [definesTest, command] = {
  "node:test": [imports("{ test }", "node:test"), "node --test test/*.js"],
  jest: ["", "jest"],
  vitest: [imports("{ test }", "vitest"), "vitest run"],
  mocha: ["const test = it;", "mocha test/*.js"],
  ava: [
    `${imports("ava", "ava")}\nconst test = (name, body) => ava(name, (t) => body().then(() => t.pass()));`,
    "ava",
  ],
}[runner];
const head = [
  ...["assert", "fs", "http", "net", "os", "zlib"].map((name) => imports(name, `node:${name}`)),
  imports("{ spawn }", "node:child_process"),
  definesTest,
  "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));",
  'const data = "package.json";',
];

const tests = Array.from({ length: Number(count) }, (_, index) => [
  `check ${index}`,
  index % 50 === 7 ? request : sound[index % sound.length],
]);
const odd = [...Object.entries(flaky), ["is broken", 'async () => assert.equal("one", "other")']];
odd.forEach((test, index) => (tests[Math.floor((tests.length * (index + 0.6)) / odd.length)] = test));

mkdirSync(`${folder}/test`, { recursive: true });
const type = ["ava", "vitest"].includes(runner) ? "module" : "commonjs";
writeFileSync(`${folder}/package.json`, JSON.stringify({ type, scripts: { test: command } }));
for (let file = 0; file < FILES; file++) {
  const own = tests.slice((file * tests.length) / FILES, ((file + 1) * tests.length) / FILES);
  const lines = own.map(([name, body]) => `test("${name}", ${body});`);
  writeFileSync(`${folder}/test/part-${file}.test.js`, `${[...head, ...lines].join("\n")}\n`);
}
