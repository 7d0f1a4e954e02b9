const { Readable, Writable } = require("stream");
const source = new Readable({ objectMode: true, read() {} });
const sink = (name, fails) => new Writable({ objectMode: true, write: (n, _, done) => (console.log(name, n), done(fails && n === 2 ? new Error("full") : null)) });
source.pipe(sink("good", false)).on("finish", () => console.log("good finish"));
source.pipe(sink("bad", true)).on("error", (error) => console.log(error.message));
const send = (n) => setImmediate(() => (n <= 3 ? (source.push(n), send(n + 1)) : source.push(null)));
send(1);
