// A service reads requests on one thread, and answers from another after 300 ms.
const script = "import sys, threading\nfor line in sys.stdin: threading.Timer(0.3, print, ['ok']).start()";
const service = require("child_process").spawn("python3", ["-uc", script]);
const limit = setTimeout(() => require("assert").fail("no answer"), 60_000);
service.stdout.once("data", () => {
  clearTimeout(limit);
  service.kill();
  console.log("ok");
});
service.stdin.write("ask\n");
