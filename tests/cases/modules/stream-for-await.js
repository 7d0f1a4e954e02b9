const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const jobs = (count, n = 1) => n <= count && queueMicrotask(() => (console.log("job", n), jobs(count, n + 1)));
const { Readable } = require("stream");
const source = Readable.from(["a", "b", "c"]);
watch(source, "source", "end close");
(async () => {
  for await (const item of source) { console.log(item); jobs(3); }
  console.log("done");
})();
