const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Readable } = require("stream");
const items = ["a", "b", null];
const source = new Readable({ read() { console.log("read"); this.push(items.shift()); } });
source.on("data", (chunk) => console.log("data", String(chunk)));
watch(source, "source", "resume end close");
ticks(4);
