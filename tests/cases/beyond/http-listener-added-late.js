const http = require("http");
const server = http.createServer((request, response) => response.end("ok"));
server.listen(0, "127.0.0.1", () => {
  const request = http.get({ host: "127.0.0.1", port: server.address().port, agent: false });
  request.on("close", () => server.close());
  setTimeout(() => {
    console.log("listening for the response");
    request.on("response", (reply) => console.log("response", reply.resume().statusCode));
  }, 10);
});
