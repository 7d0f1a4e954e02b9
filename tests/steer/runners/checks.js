// What each runner's suite does: a long sleep, a request, a file, a child and a worker.
const assert = require("assert");
const { execFile } = require("child_process");
const { once } = require("events");
const { readFile } = require("fs/promises");
const http = require("http");
const { promisify } = require("util");
const { Worker } = require("worker_threads");

module.exports = {
  async "sleeps for an hour"() {
    const start = Date.now();
    await new Promise((resolve) => setTimeout(resolve, 3_600_000));
    assert(Date.now() - start >= 3_599_999);
  },
  async "serves a file"() {
    const server = http.createServer(async (_, response) => response.end(await readFile(__filename)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const [response] = await once(http.get({ host: "127.0.0.1", port: server.address().port, agent: false }), "response");
    assert.match(`${Buffer.concat(await response.toArray())}`, /serves a file/);
    server.close();
  },
  async "runs a child"() {
    assert.strictEqual((await promisify(execFile)(process.execPath, ["-p", "'child'"])).stdout, "child\n");
  },
  async "runs a worker"() {
    const worker = new Worker("require('worker_threads').parentPort.postMessage(1)", { eval: true });
    assert.strictEqual((await once(worker, "message"))[0], 1);
  },
};
