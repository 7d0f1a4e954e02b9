const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const fs = require("fs");
const folder = fs.mkdtempSync(require("path").join(require("os").tmpdir(), "case-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const stream = fs.createWriteStream(`${folder}/out`);
watch(stream, "stream", "open ready finish close");
stream.write("a", () => console.log("a written"));
stream.end("b", () => console.log(fs.readFileSync(`${folder}/out`, "utf8"), stream.bytesWritten));
