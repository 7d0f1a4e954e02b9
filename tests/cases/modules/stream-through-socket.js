const net = require("net");
const { Readable, Transform, Writable, pipeline } = require("stream");
const server = net.createServer({ allowHalfOpen: true }, (peer) => {
  server.close();
  peer.pipe(new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) })).pipe(peer);
});
server.listen(0, "127.0.0.1", () => {
  const socket = net.connect(server.address().port, "127.0.0.1");
  let reply = "";
  const sink = new Writable({ write: (chunk, _, done) => ((reply += chunk), done()) });
  socket.on("finish", () => console.log("sent")).on("close", () => console.log("close"));
  pipeline(Readable.from(["hello"]), socket, sink, (error) => console.log(error, reply));
});
