const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");
if (isMainThread) {
  for (const name of ["left", "right"]) {
    const worker = new Worker(__filename, { workerData: name });
    worker.once("message", (text) => console.log(text));
    worker.postMessage("ping");
  }
} else {
  parentPort.once("message", (text) => parentPort.postMessage(`${text} ${workerData}`));
}
