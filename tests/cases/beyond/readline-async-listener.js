const { createInterface } = require("readline");
const { Readable } = require("stream");
const rows = createInterface({ input: Readable.from(["one\ntwo\n"]) });
rows.on("line", async (row) => {
  console.log("start", row);
  await new Promise((done) => setTimeout(done, 2));
  console.log("done", row);
});
rows.on("close", () => console.log("close"));
