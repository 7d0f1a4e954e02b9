// Prints its events in their order, which differs from seed to seed.
const fs = require("fs");
const http = require("http");
const zlib = require("zlib");

const log = (words) => () => console.log(words);

setTimeout(log("timeout 0"));
setTimeout(log("timeout 2"), 2);
setImmediate(log("immediate"));
fs.readFile(__filename, log("read"));
fs.promises.stat(__dirname).then(log("stat"));
zlib.gzip("text".repeat(1000), log("gzip"));

const server = http.createServer((request, response) => {
  console.log("request", request.url);
  if (request.url === "/file") fs.createReadStream(__filename).pipe(zlib.createGzip()).pipe(response);
  else setTimeout(() => response.end("late"), 1);
});
server.listen(0, "127.0.0.1", async () => {
  const origin = `http://127.0.0.1:${server.address().port}`;
  const ticking = setInterval(log("tick"), 3);
  const fetched = async (path) => {
    await (await fetch(origin + path)).arrayBuffer();
    console.log("fetched", path);
  };
  const got = new Promise((resolve) => http.get(`${origin}/get`, (response) => response.resume().on("end", resolve)));
  await Promise.all([fetched("/file"), fetched("/a"), fetched("/b"), got.then(log("got"))]);
  clearInterval(ticking);
  server.closeAllConnections();
  server.close(log("closed"));
});
