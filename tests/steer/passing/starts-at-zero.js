// However long Node takes to load, no virtual time has passed, and its clocks agree.
const assert = require("assert");

assert(performance.now() < 20, `${performance.now()}`);
assert(Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 2);
console.log("ok");
