// A loop that never gives up its turn is waiting for another: on shared memory, on a port, and on a full pipe.
const assert = require("assert");
const { Worker, MessageChannel, isMainThread, receiveMessageOnPort, workerData } = require("worker_threads");

if (isMainThread) {
  const [cell, { port1, port2 }] = [new Int32Array(new SharedArrayBuffer(4)), new MessageChannel()];
  const worker = new Worker(__filename, { workerData: { cell, port2 }, transferList: [port2] });
  while (Atomics.load(cell, 0) === 0);
  port1.postMessage("ask");
  while (!receiveMessageOnPort(port1));
  const script = "require('fs').writeFileSync(1, Buffer.alloc(3 << 20))";
  assert.strictEqual(require("child_process").execFileSync(process.execPath, ["-e", script], { maxBuffer: 4 << 20 }).length, 3 << 20);
  worker.terminate().then(() => console.log("ok"));
} else {
  workerData.port2.on("message", () => {
    workerData.port2.postMessage("answer");
    for (;;);
  });
  Atomics.store(workerData.cell, 0, 1);
}
