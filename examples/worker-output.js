const { Worker, isMainThread, parentPort } = require("worker_threads");
if (isMainThread) {
  new Worker(__filename).on("message", (text) => console.log(text));
} else {
  console.log("working");
  setImmediate(() => parentPort.postMessage("done"));
}
