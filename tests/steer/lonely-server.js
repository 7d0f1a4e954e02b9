// Listens on the port in its argument, and prints that. It fails unless a client comes, and then speaks, within a minute
// each. With a second argument, it first checks its own health.
const net = require("net");

const failure = setTimeout(() => process.exit(1), 60_000);
const server = net.createServer((socket) => {
  failure.refresh();
  socket.once("data", (data) => {
    socket.end(data);
    if (`${data}` === "health") return;
    clearTimeout(failure);
    server.close();
  });
});
server.listen(Number(process.argv[2]), "127.0.0.1", () => {
  const { port } = server.address();
  if (process.argv[3]) net.connect(port, "127.0.0.1").resume().on("close", () => console.log(port)).write("health");
  else console.log(port);
});
