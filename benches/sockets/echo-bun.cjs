// An echo server on Bun's own sockets. It has no back-pressure, which small messages never need.
/* global Bun */
const server = Bun.listen({
  hostname: "127.0.0.1",
  port: 0,
  socket: {
    /**
     * @param {import("bun").Socket} socket
     * @param {Buffer} chunk
     */
    data(socket, chunk) {
      socket.write(chunk);
    },
  },
});
console.log(`listening on port ${server.port}`);
