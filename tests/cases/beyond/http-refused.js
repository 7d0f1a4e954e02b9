const http = require("http");
const server = http.createServer().listen(0, "127.0.0.1", () => {
  const { port } = server.address();
  server.close(() => {
    const request = http.get({ host: "127.0.0.1", port });
    request.on("error", (error) => console.log("error", error.code));
    request.on("close", () => console.log("close"));
    setImmediate(() => console.log("immediate"));
  });
});
