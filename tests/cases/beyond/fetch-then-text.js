const http = require("http");
const server = http.createServer((request, response) => {
  console.log("handling");
  response.setHeader("connection", "close").end("body");
});
server.listen(0, "127.0.0.1", async () => {
  const reply = await fetch(`http://127.0.0.1:${server.address().port}/`);
  console.log("headers");
  process.nextTick(() => console.log("tick"));
  setImmediate(() => console.log("immediate"));
  console.log(await reply.text());
  server.close();
});
