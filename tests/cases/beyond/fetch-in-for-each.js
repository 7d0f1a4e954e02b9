const http = require("http");
const server = http.createServer((request, response) => response.setHeader("connection", "close").end(request.url));
server.listen(0, "127.0.0.1", () => {
  const seen = [];
  ["/a", "/b"].forEach(async (path) => {
    const reply = await fetch(`http://127.0.0.1:${server.address().port}${path}`);
    if (seen.push(await reply.text()) < 2) return;
    console.log(seen.join());
    server.close();
  });
  console.log("after forEach", seen.length);
});
