const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Writable } = require("stream");
const sink = new Writable({
  write: (chunk, _, done) => (console.log("write", String(chunk)), done()),
  writev: (all, done) => (console.log("writev", all.map((one) => String(one.chunk))), done()),
});
sink.cork();
for (const text of "abc") sink.write(text, () => console.log(text, "written"));
console.log(sink.writableCorked, sink.writableLength);
process.nextTick(() => sink.uncork());
ticks(3);
