// Copying a file leaves its time alone.
const assert = require("assert");
const fs = require("fs");

setTimeout(() => {
  fs.writeFileSync("source.tmp", "x");
  const before = fs.statSync("source.tmp").mtimeMs;
  fs.copyFileSync("source.tmp", "copy.tmp");
  assert.equal(fs.statSync("source.tmp").mtimeMs, before);
  console.log("ok");
}, 2000);
