// Time passes for real beside a program that is not Node, and is skipped beside one that waits for a request.
const assert = require("assert");
const { execFile, execFileSync, spawn } = require("child_process");

const start = Date.now();
execFileSync("sleep", ["0.1"], { timeout: 60_000 });
execFile("sh", ["-c", "sleep 0.1; echo slept"], { timeout: 60_000 }, (error, output) => {
  assert.deepStrictEqual([error, output], [null, "slept\n"]);
  assert(Date.now() - start >= 190, `${Date.now() - start}`);
  const service = spawn("cat");
  setTimeout(() => {
    const timeout = setTimeout(() => assert.fail("the service was too slow"), 60_000);
    service.stdin.end("ok");
    service.stdout.on("data", (answer) => console.log(`${answer}`)).on("end", () => clearTimeout(timeout));
  }, 3_600_000);
});
