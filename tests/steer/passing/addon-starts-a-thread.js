// An addon's thread is not taken for one of the pool's.
const fs = require("fs");

fs.stat(".", () => {
  require(`${process.env.NATIVE}/addon.node`).handshake();
  fs.stat(".", () => setTimeout(console.log, 3_600_000, "ok"));
});
