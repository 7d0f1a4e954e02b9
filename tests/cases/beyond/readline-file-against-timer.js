const { createReadStream } = require("fs");
const { createInterface } = require("readline");
let count = 0;
createInterface({ input: createReadStream(__filename) })
  .on("line", () => count++)
  .on("close", () => console.log("closed"));
setTimeout(() => console.log(count > 0 ? "has lines" : "no lines yet"), 2);
