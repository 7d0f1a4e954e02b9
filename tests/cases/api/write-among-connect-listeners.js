const net = require("net");

const server = net.createServer((socket) => socket.resume().on("close", () => server.close(refused)));
let port;
server.listen(0, "127.0.0.1", () => {
  port = server.address().port;
  const listener = (name) => () => {
    console.log(name);
    process.nextTick(console.log, "tick of", name);
  };
  const client = net.connect(port, "127.0.0.1", listener("ahead"));
  client.write("one", listener("first write"));
  client.write("two", listener("second write"));
  client.on("connect", listener("behind")).on("ready", listener("ready"));
  client.on("ready", () => client.end());
});

function refused() {
  const client = net.connect(port, "127.0.0.1").on("error", (error) => console.log(error.code));
  client.on("close", () => console.log("close ahead"));
  client.write("one", (error) => console.log(error.code));
  client.on("close", (hadError) => console.log("close behind", hadError));
}
