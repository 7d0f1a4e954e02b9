// The clock goes on in a process that replaces this one, and that is steered. Node 18 can do so only through a shell.
const next = () => [process.execPath, __filename, `${Date.now()}`];

setTimeout(() => {
  if (process.argv[2]) {
    require("assert")(Date.now() >= Number(process.argv[2]) + 3_599_000, "the clock went back");
    console.log("ok");
  } else if (process.execve) {
    process.execve(process.execPath, next(), { NODE_NO_WARNINGS: "1" });
  } else {
    require("child_process").execFileSync("sh", ["-c", 'exec "$@"', "sh", ...next()], { stdio: "inherit" });
  }
}, 3_600_000);
