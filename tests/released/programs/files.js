const fs = require("fs");
fs.writeFile("data.txt", "new", () => {});
setImmediate(() => console.log("read", fs.readFileSync("data.txt").length));
