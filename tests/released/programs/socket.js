const net = require("net");
const server = net.createServer((peer) => {
  console.log("accepted");
  peer.end();
  server.close();
});
server.listen(0, "127.0.0.1", () => {
  net.connect(server.address().port, "127.0.0.1", () => console.log("connected")).resume();
  setImmediate(() => console.log("immediate"));
});
