const { pipeline } = require("stream/promises");
const { Readable } = require("stream");
pipeline(
  Readable.from([1, 2, 3]),
  async function* (items) { for await (const n of items) { console.log("double", n); yield 2 * n; } },
  async (items) => { let sum = 0; for await (const n of items) { console.log("add", n); sum += n; } return sum; },
).then(console.log);
setImmediate(() => console.log("immediate"));
