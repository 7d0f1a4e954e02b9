const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Readable, Transform, Writable, pipeline } = require("stream");
const stages = {
  source: Readable.from(["a", "b", "c"]),
  middle: new Transform({ transform: (chunk, _, done) => done(String(chunk) === "b" ? new Error("bad") : null, chunk) }),
  sink: new Writable({ write: (chunk, _, done) => (console.log("write", String(chunk)), done()) }),
};
for (const name in stages) watch(stages[name], name, "error end finish close");
pipeline(...Object.values(stages), (error) => console.log("pipeline", error.message));
ticks(4);
