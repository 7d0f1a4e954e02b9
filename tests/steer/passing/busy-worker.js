// A timeout must not be skipped to while a worker computes and reads.
const assert = require("assert");
const { Worker, isMainThread, parentPort } = require("worker_threads");

if (isMainThread) {
  const timeout = setTimeout(() => assert.fail("the worker was too slow"), 60_000);
  new Worker(__filename).once("message", () => {
    clearTimeout(timeout);
    console.log("ok");
  });
  for (let i = 0; i < 20; i++) require("fs").readFile(__filename, assert.ifError);
} else {
  require("crypto").pbkdf2Sync("a", "b", 200_000, 32, "sha1");
  require("fs").readFile(__filename, () => parentPort.postMessage("done"));
}
