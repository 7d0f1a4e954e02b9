import { readFile } from "node:fs/promises";
setTimeout(() => console.log("timer"), 1);
console.log((await readFile("data.txt", "utf8")).trim());
process.exitCode = 3;
