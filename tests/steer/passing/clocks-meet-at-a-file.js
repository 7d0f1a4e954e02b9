// A busy wait puts the child's clock ahead. Its file must not seem to come from the future.
const assert = require("assert");
const fs = require("fs");

// The longer wait computes for so long that its clock follows the real one.
for (const ms of [30, 1000]) {
  const ahead = `for (const end = Date.now() + ${ms}; Date.now() < end; );
    fs.writeFileSync("draft", String(Date.now())); fs.renameSync("draft", "stamp${ms}")`;
  require("child_process").spawn(process.execPath, ["-e", ahead], { stdio: "ignore" });
  while (!fs.existsSync(`stamp${ms}`));
  assert(Number(fs.readFileSync(`stamp${ms}`, "utf8")) <= Date.now());
}
console.log("ok");
