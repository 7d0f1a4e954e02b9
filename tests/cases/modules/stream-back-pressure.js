const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const { Readable, Writable } = require("stream");
const source = Readable.from([1, 2, 3, 4, 5]);
const sink = new Writable({ objectMode: true, highWaterMark: 2, write: (item, _, done) => (console.log("write", item), setImmediate(done)) });
watch(source, "source", "pause resume end close");
watch(sink, "sink", "pipe drain unpipe finish close");
source.pipe(sink);
