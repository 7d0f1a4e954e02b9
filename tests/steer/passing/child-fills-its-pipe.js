// A program that waits to write goes on as soon as its output is read, and no timeout overtakes it.
const assert = require("assert");

const [child, limit] = [require("child_process").spawn("head", ["-c", "9000000", "/dev/zero"]), setTimeout(assert.fail, 60_000)];
setTimeout(async () => {
  let length = 0;
  for await (const chunk of child.stdout) length += chunk.length;
  clearTimeout(limit);
  assert.strictEqual(length, 9_000_000);
  console.log("ok");
}, 1000);
