const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Writable } = require("stream");
const sink = new Writable({ write: (chunk, _, done) => (console.log("write", String(chunk)), done()) });
watch(sink, "sink", "prefinish finish close");
sink.write("a", () => console.log("a written"));
sink.end("b", () => console.log("ended"));
ticks(4);
