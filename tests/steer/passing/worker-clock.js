// A worker stamps a job after the main thread has queued it.
const assert = require("assert");
const { once } = require("events");
const { stat } = require("fs/promises");
const { Worker, isMainThread, parentPort } = require("worker_threads");

async function main() {
  const worker = new Worker(__filename);
  worker.unref();
  for (let round = 0; round < 8; round++) {
    await stat(__filename);
    worker.postMessage(process.hrtime.bigint());
    const [wait] = await once(worker, "message");
    assert(wait >= 0n, `the job waited ${wait} ns`);
  }
  console.log("ok");
}

if (isMainThread) main();
else parentPort.on("message", (queued) => parentPort.postMessage(process.hrtime.bigint() - queued));
