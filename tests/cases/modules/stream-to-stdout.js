const { Readable, pipeline } = require("stream");
process.stdout.on("finish", () => require("fs").writeSync(1, "finish\n"));
Readable.from(["piped\n"]).on("end", () => {
  pipeline(Readable.from(["one\n", "two\n"]), process.stdout, (error) => console.log("pipeline", error));
}).pipe(process.stdout);
