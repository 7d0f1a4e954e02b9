// Each child ends by a timer of the kernel's, while all its threads wait without one.
const { spawn } = require("child_process");

const limit = setTimeout(() => require("assert").fail("no exit"), 60_000);
spawn("timeout", ["0.2", "cat"]).on("exit", () => {
  spawn("python3", ["-c", "import signal, sys; signal.setitimer(0, 0.2); sys.stdin.read()"]).on("exit", () => {
    clearTimeout(limit);
    console.log("ok");
  });
});
