const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const fs = require("fs");
const folder = fs.mkdtempSync(require("path").join(require("os").tmpdir(), "case-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const [from, to] = [fs.createReadStream(__filename), fs.createWriteStream(`${folder}/copy`)];
watch(from, "from", "end close");
watch(to, "to", "finish close");
require("stream").pipeline(from, to, (error) => {
  console.log(error, fs.readFileSync(`${folder}/copy`).equals(fs.readFileSync(__filename)));
});
