const http = require("http");
const server = http.createServer((request, response) => {
  setTimeout(() => response.end(request.url), request.url === "/slow" ? 8 : 1);
});
server.listen(0, "127.0.0.1", () => {
  let left = 2;
  for (const path of ["/slow", "/quick"]) {
    http.get({ host: "127.0.0.1", port: server.address().port, path, agent: false }, (reply) => {
      reply.resume().on("end", () => {
        console.log(path);
        if (--left === 0) server.close();
      });
    });
  }
});
