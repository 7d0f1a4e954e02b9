const jobs = (count, n = 1) => n <= count && queueMicrotask(() => (console.log("job", n), jobs(count, n + 1)));
const { Readable } = require("stream");
async function* count() { try { for (let n = 0; ; n++) yield n; } finally { console.log("generator closed"); } }
const source = Readable.from(count());
source.on("close", () => console.log("close"));
(async () => {
  for await (const n of source) if (n === 1) break;
  console.log("left", source.destroyed);
  jobs(3);
})();
