// examples/echo-server.el on Node's `net`.
const net = require("node:net");

const server = net.createServer((socket) => {
  socket.on("data", (/** @type {Buffer} */ chunk) => {
    if (!socket.write(chunk)) socket.pause();
  });
  socket.on("drain", () => socket.resume());
  socket.on("error", (/** @type {Error} */ error) => console.log("a client failed:", error.message));
});
server.listen(0, "127.0.0.1", () => console.log(`listening on port ${server.address().port}`));
