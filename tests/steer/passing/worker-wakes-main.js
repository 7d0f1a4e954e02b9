// The main thread is blocked while a worker sleeps, and must not time out or lose that time.
const assert = require("assert");
const { Worker, isMainThread, workerData } = require("worker_threads");

if (isMainThread) {
  const cell = new Int32Array(new SharedArrayBuffer(8));
  new Worker(__filename, { workerData: cell });
  for (const [index, patience] of [7_200_000, Infinity].entries()) {
    const start = Date.now();
    assert.notStrictEqual(Atomics.wait(cell, index, 0, patience), "timed-out");
    assert(Date.now() - start > 3_599_000, `${Date.now() - start}`);
  }
  console.log("ok");
} else {
  const wake = (index) => {
    Atomics.store(workerData, index, 1);
    Atomics.notify(workerData, index);
  };
  setTimeout(wake, 3_600_000, 0);
  setTimeout(wake, 7_200_000, 1);
}
