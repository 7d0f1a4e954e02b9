const fs = require("node:fs");

fs.readFile("example.txt", () => {
  setTimeout(() => console.log("timeout"), 0);
  setImmediate(() => console.log("immediate"));
  console.log("read");
});
