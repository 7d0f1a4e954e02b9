const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const stream = require("fs").createReadStream("no-such-file");
stream.on("error", (error) => console.log(error.message));
watch(stream, "stream", "open end close");
setImmediate(() => console.log("immediate"));
