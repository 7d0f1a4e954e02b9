const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Transform } = require("stream");
class Upper extends Transform {
  _transform(chunk, _, done) { done(null, String(chunk).toUpperCase()); }
  _flush(done) { console.log("flush"); done(null, "!"); }
}
const upper = new Upper({ encoding: "utf8" });
upper.on("data", (text) => console.log("data", text));
watch(upper, "upper", "prefinish finish end close");
upper.write("a");
upper.end("b");
ticks(5);
