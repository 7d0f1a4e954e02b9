const http = require("http");
const server = http.createServer((request, response) => {
  request.on("data", (chunk) => console.log("server data", `${chunk}`));
  request.on("end", () => {
    console.log("server end");
    response.end("thanks", () => console.log("server finish"));
  });
});
server.listen(0, "127.0.0.1", () => {
  const options = { host: "127.0.0.1", port: server.address().port, method: "POST", agent: false };
  const request = http.request(options, (reply) => {
    console.log("status", reply.statusCode);
    reply.resume().on("end", () => server.close());
  });
  request.on("socket", () => console.log("socket"));
  request.end("hello");
});
