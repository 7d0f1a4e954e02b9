// A file that a child writes later is newer.
const assert = require("assert");
const { exec } = require("child_process");
const fs = require("fs");
const { setTimeout: sleep } = require("timers/promises");

(async () => {
  for (let round = 0; round < 10; round++) {
    fs.writeFileSync("source.tmp", "1");
    await sleep(1500);
    const command = round % 2 ? "cp source.tmp copy.tmp" : "echo 1 > copy.tmp";
    await new Promise((resolve) => exec(command, resolve));
    const newer = fs.statSync("copy.tmp").mtimeMs - fs.statSync("source.tmp").mtimeMs;
    assert(newer > 0, `the copy is ${newer} ms newer`);
  }
  console.log("ok");
})();
