const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Writable } = require("stream");
const sink = new Writable({ highWaterMark: 2, write: (chunk, _, done) => done() });
sink.on("drain", () => console.log("drain"));
console.log(sink.write("large"), sink.writableNeedDrain, sink.writableLength, new Writable().writableHighWaterMark);
ticks(2);
