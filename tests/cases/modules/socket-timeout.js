const net = require("net");
const server = net.createServer({ noDelay: true }, (peer) => { peer.resume(); server.close(); });
server.listen(0, "127.0.0.1", () => {
  const socket = net.connect(server.address().port, "127.0.0.1", () => {
    socket.setTimeout(5, () => console.log("never")).setTimeout(0).removeAllListeners("timeout");
    socket.setTimeout(20, () => { console.log("timeout", socket.timeout, socket.destroyed); socket.end(); });
  });
  console.log(socket.setNoDelay().setKeepAlive(true, 1000) === socket);
  socket.on("close", () => console.log("close"));
});
