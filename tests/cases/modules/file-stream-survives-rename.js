const fs = require("fs");
const folder = fs.mkdtempSync(require("path").join(require("os").tmpdir(), "case-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const log = fs.createWriteStream(`${folder}/log`, { flags: "a" });
log.write("before ", () => {
  fs.renameSync(`${folder}/log`, `${folder}/old`);
  log.end("after", () => console.log(fs.readdirSync(folder), fs.readFileSync(`${folder}/old`, "utf8")));
});
