const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Readable } = require("stream");
const source = new Readable({ read() {} });
source.on("readable", () => console.log("readable", String(source.read())));
source.on("end", () => console.log("end"));
source.push("ab");
source.push("cd");
setImmediate(() => { source.push("ef"); source.push(null); ticks(3); });
ticks(2);
