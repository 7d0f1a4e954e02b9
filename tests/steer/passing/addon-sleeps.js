// The clock shows a sleep in native code.
const start = Date.now();
require(`${process.env.NATIVE}/addon.node`).doze();
require("assert")(Date.now() - start >= 199, `a sleep of 200 ms took ${Date.now() - start}`);
console.log("ok");
