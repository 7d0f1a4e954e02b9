const { port1, port2 } = new MessageChannel();
port2.once("message", console.log);
require("fs").stat(__filename, () => {
  setImmediate(() => console.log("immediate"));
  const fresh = new MessageChannel();
  fresh.port2.once("message", console.log);
  fresh.port1.postMessage("new channel");
  port1.postMessage("old channel");
});
