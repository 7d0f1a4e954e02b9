// Prints each event with its time, so that any change in what a token means shows.
const fs = require("fs");
const net = require("net");
const { Worker, isMainThread } = require("worker_threads");

const [date, fine] = [Date.now(), performance.now()];
const log = (words) => fs.writeSync(1, `${words} ${Date.now() - date} ${(performance.now() - fine).toFixed(1)}\n`);

if (process.argv[2] === "worker" && isMainThread) {
  new Worker(__filename);
} else if (process.argv[2] === "child") {
  require("child_process").spawn(process.execPath, [__filename], { stdio: "inherit" });
} else {
  setTimeout(log, 1, "timeout");
  setImmediate(log, "immediate");
  fs.stat(__filename, () => log("first stat"));
  fs.stat(__filename, () => log("second stat"));
  setTimeout(() => {
    const server = net.createServer((socket) => socket.end("hello")).listen(0, "127.0.0.1", () => {
      net.connect(server.address().port, "127.0.0.1").on("data", () => log("data")).on("close", () => server.close());
    });
    setTimeout(log, 20, "last timeout");
  }, 10);
}
