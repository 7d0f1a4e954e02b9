// What the kernel stamps on a file agrees with the virtual clock, and a time that is set stays.
const assert = require("assert");
const fs = require("fs");
const { setTimeout: sleep } = require("timers/promises");

const isNow = (time) => assert(Math.abs(Date.now() - time) < 40, `${Date.now() - time} ms off`);

(async () => {
  const old = fs.statSync(__filename).mtimeMs;
  fs.writeFileSync("first", "");
  const first = fs.statSync("first").mtimeMs;
  isNow(first);
  await sleep(3_600_000);
  fs.mkdirSync("folder");
  isNow(fs.statSync("folder").mtimeMs);
  const file = await fs.promises.open("second", "w");
  await sleep(3_600_000);
  await file.write("text");
  isNow((await file.stat()).mtimeMs);
  await file.close();
  assert.deepStrictEqual([fs.statSync("first").mtimeMs, fs.statSync(__filename).mtimeMs], [first, old]);
  const set = new Date(Math.floor(first) + 1);
  fs.utimesSync("second", set, set);
  assert.strictEqual(fs.statSync("second").mtime.getTime(), set.getTime());
  console.log("ok");
})();
