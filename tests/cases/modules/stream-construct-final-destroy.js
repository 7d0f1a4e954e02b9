const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Writable } = require("stream");
const step = (name) => (...values) => (console.log(name), values.at(-1)());
const sink = new Writable({ construct: step("construct"), write: step("write"), final: step("final"), destroy: step("destroy") });
watch(sink, "sink", "prefinish finish close");
sink.end("a");
ticks(7);
