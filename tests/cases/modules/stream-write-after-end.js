const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const { PassThrough } = require("stream");
const stream = new PassThrough();
watch(stream, "stream", "finish close");
stream.end();
stream.write("late", (error) => console.log(error.code));
process.on("exit", (code) => console.log("exit", code));
