const { Worker, isMainThread, parentPort } = require("worker_threads");
if (isMainThread) {
  new Worker(__filename).on("message", (text) => console.log("main got", text));
} else {
  console.log("worker, first");
  console.log("worker, second");
  parentPort.postMessage("done");
}
