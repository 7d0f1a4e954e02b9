const { Worker, isMainThread } = require("worker_threads");
if (isMainThread) {
  const worker = new Worker(__filename);
  worker.on("error", (error) => console.log("error", error.message));
  worker.on("exit", (code) => console.log("exit", code));
} else {
  setTimeout(() => {
    throw new Error("broken");
  }, 5);
}
