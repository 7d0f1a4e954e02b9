const net = require("net");
const reach = (port, host) =>
  new Promise((resolve) => {
    const socket = net.connect(port, host).on("error", (error) => resolve(error.code));
    socket.on("data", (peer) => resolve(`${peer}`));
  });
(async () => {
  for (const options of [{}, { host: "::" }, { host: "::1" }, { host: "0.0.0.0" }, { host: "127.0.0.1" }]) {
    const server = net.createServer((peer) => peer.end(peer.remoteAddress));
    await new Promise((resolve) => server.listen({ port: 0, ...options }, resolve));
    const { address, family, port } = server.address();
    console.log(address, family, await reach(port, "127.0.0.1"), await reach(port, "::1"));
    server.close();
  }
})();
