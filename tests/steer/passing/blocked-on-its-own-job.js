// The main thread never polls until its job has taken effect.
const fs = require("fs");

fs.mkdir("made", () => console.log("ok"));
require("child_process").execSync("until [ -d made ]; do sleep 0.01; done");
fs.mkdir("again", () => {});
while (!fs.existsSync("again"));
