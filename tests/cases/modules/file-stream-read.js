const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const stream = require("fs").createReadStream(__filename, { start: 6, end: 15, highWaterMark: 4, encoding: "utf8" });
watch(stream, "stream", "open ready end close");
stream.on("data", (text) => console.log([text], stream.bytesRead));
console.log(stream.pending);
