// Node joins the pool as it exits.
const server = require("net").createServer().listen(0, "localhost", () => {
  for (let i = 0; i < 9; i++) require("fs").readFile(__filename, () => {});
  require("net").connect(server.address().port, "localhost", () => {
    for (let i = 0; i < 9; i++) require("dns").lookup("localhost", () => {});
    console.log("ok");
    process.exit();
  });
});
