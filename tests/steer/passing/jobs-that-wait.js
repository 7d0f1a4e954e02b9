// The read blocks until the write, which is another job, has opened the FIFO.
const assert = require("assert");
const fs = require("fs");

require("child_process").execFileSync("mkfifo", ["fifo"]);
fs.readFile("fifo", "utf8", (error, text) => console.log(error ?? text));
setTimeout(() => fs.writeFile("fifo", "ok", assert.ifError), 20);
