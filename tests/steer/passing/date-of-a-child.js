// Node and other programs agree on the time, and those see it pass.
const assert = require("assert");
const { execFileSync, spawn } = require("child_process");

const waits = `import threading, time
start = time.time()
assert time.time() > start and not threading.Event().wait(0.05)`;

setTimeout(() => {
  const [before, theirs] = [Date.now(), Number(execFileSync("date", ["+%s%3N"]))];
  assert(before <= theirs && theirs <= Date.now(), `${before} ${theirs} ${Date.now()}`);
  execFileSync("python3", ["-c", waits]);
  const start = Date.now();
  spawn("sleep", ["0.2"]).on("exit", () => {
    assert(Date.now() - start >= 199, `${Date.now() - start}`);
    console.log("ok");
  });
  require("crypto").pbkdf2Sync("a", "b", 100_000, 32, "sha1");
}, 3_600_000);
