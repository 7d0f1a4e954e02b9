// The bodies of a generated suite's tests. `write.js` copies their text into each file.
"use strict";

const assert = require("node:assert");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const os = require("node:os");
const zlib = require("node:zlib");

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const data = __filename;

/** Each passes on a quiet machine. */
const flaky = {
  "a read beats a timer": async () => {
    let isRead = false;
    fs.readFile(data, () => (isRead = true));
    await sleep(25);
    assert.ok(isRead, "the read was late");
  },
  "the later write stays": async () => {
    const folder = fs.mkdtempSync(`${os.tmpdir()}/suite-`);
    const first = fs.promises.writeFile(`${folder}/value`, "first");
    await fs.promises.readFile(data);
    await Promise.all([first, fs.promises.writeFile(`${folder}/value`, "later")]);
    const value = fs.readFileSync(`${folder}/value`, "utf8");
    fs.rmSync(folder, { recursive: true });
    assert.ok(value === "later", "the first write stayed");
  },
  "two short sleeps beat a long one": async () => {
    let isDone = false;
    const both = sleep(10).then(() => sleep(10).then(() => (isDone = true)));
    const wasDone = await sleep(60).then(() => isDone);
    await both;
    assert.ok(wasDone, "the long sleep came first");
  },
  "a sleep lasts its full time": async () => {
    const start = Date.now();
    await sleep(20);
    assert.ok(Date.now() - start >= 20, "it woke early");
  },
  "data beats a timer": async () => {
    let hasData = false;
    const server = net.createServer((socket) => socket.on("data", () => (hasData = true)));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const client = net.connect(server.address().port, "127.0.0.1");
    client.write("x");
    const hadData = await sleep(100).then(() => hasData);
    await new Promise((resolve) => client.end(() => server.close(resolve)));
    assert.ok(hadData, "the data was late");
  },
  "output comes before the exit": async () => {
    let output = "";
    const child = spawn("echo", ["hello"]);
    child.stdout.on("data", (chunk) => (output += chunk));
    await new Promise((resolve) => child.on("exit", resolve));
    assert.ok(output === "hello\n", "the output was missing");
  },
  "zipping is quick": async () => {
    const start = performance.now();
    await new Promise((resolve) => zlib.gzip("text", resolve));
    assert.ok(performance.now() - start < 150, "it took too long");
  },
  "immediates beat a timer": async () => {
    let isOpen = false;
    setImmediate(() => setImmediate(() => (isOpen = true)));
    await sleep(15);
    assert.ok(isOpen, "it was not open yet");
  },
};

/** Each passes on any machine. */
const sound = [
  async () => assert.equal(1 + 1, 2),
  async () => assert.ok((await fs.promises.readFile(data)).length > 0),
  async () => assert.equal(await sleep(1500).then(() => 1), 1),
  async () => assert.deepEqual(await Promise.all([sleep(5).then(() => 1), sleep(300)]), [1, undefined]),
  async () => assert.equal(await new Promise((resolve) => setImmediate(resolve, 3)), 3),
  async () => {
    for (let count = 0; count < 20; count++) assert.ok((await fs.promises.stat(data)).isFile());
  },
  async () => {
    const [text, stat] = await Promise.all([fs.promises.readFile(data), fs.promises.stat(data)]);
    assert.equal(text.length, stat.size);
  },
  async () => {
    for (let count = 0; count < 8; count++) await sleep(50);
    assert.ok(await fs.promises.readdir("test"));
  },
];

async function request() {
  const server = http.createServer((_, response) => response.end("ok"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const options = { host: "127.0.0.1", port: server.address().port, agent: false };
  const response = await new Promise((resolve) => http.get(options, resolve));
  await new Promise((resolve) => response.resume().on("end", () => server.close(resolve)));
  assert.equal(response.statusCode, 200);
}

module.exports = { flaky, request, sound };
