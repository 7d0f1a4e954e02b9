// Prints its port, and fails unless a client comes, and then speaks, within a second each.
const failure = setTimeout(() => process.exit(1), 1000);
const server = require("net").createServer((socket) => {
  failure.refresh();
  socket.once("data", (data) => {
    socket.end(data);
    clearTimeout(failure);
    server.close();
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
