// A line that a child has already logged is not from the future.
const assert = require("assert");
const { spawn } = require("child_process");
const fs = require("fs");
const { setTimeout: sleep } = require("timers/promises");

const log = fs.openSync("log.tmp", "w+");
fs.unlinkSync("log.tmp");
const script = "for (let i = 1; i <= 20; i++) setTimeout(() => console.log(String(Date.now())), i * 100)";
const child = spawn(process.execPath, ["-e", script], { stdio: ["ignore", log, "inherit"] });

(async () => {
  while (child.exitCode === null) {
    await sleep(33);
    const bytes = Buffer.alloc(999);
    const last = Number(bytes.toString("utf8", 0, fs.readSync(log, bytes, 0, 999, 0)).trim().split("\n").pop());
    assert(last <= Date.now(), `${last - Date.now()} ms in the future`);
  }
  console.log("ok");
})();
