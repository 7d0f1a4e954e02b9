// Each clock moves while it is spun on, also by a loop that does much between readings.
const assert = require("assert");

for (const end = Date.now() + 20; Date.now() < end; );
for (const end = performance.now() + 20; performance.now() < end; );
for (const end = Date.now() + 20; Date.now() < end; ) require("crypto").pbkdf2Sync("a", "b", 5000, 32, "sha1");
assert(process.hrtime.bigint() < process.hrtime.bigint());
console.log("ok");
