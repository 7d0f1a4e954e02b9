// A timed wait is skipped like a sleep, and the clock shows it.
const assert = require("assert");

const start = Date.now();
assert.strictEqual(Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3_600_000), "timed-out");
assert(Math.abs(Date.now() - start - 3_600_000) < 50, `${Date.now() - start}`);
console.log("ok");
