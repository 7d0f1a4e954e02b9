import { createInterface } from "node:readline/promises";
import { PassThrough } from "node:stream";

const input = new PassThrough();
const rows = createInterface({ input });
setImmediate(() => input.write("first\nsecond\n"));
console.log(await rows.question(""));
rows.question("").then((row) => console.log(row));
process.on("exit", () => console.log("exit"));
