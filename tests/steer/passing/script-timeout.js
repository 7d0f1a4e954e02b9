// The watchdog of `vm` keeps real time.
const assert = require("assert");

setTimeout(() => {
  assert.throws(() => require("vm").runInThisContext("for (;;);", { timeout: 50 }), /timed out/);
  console.log("ok");
}, 3_600_000);
