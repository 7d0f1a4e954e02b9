const { MessageChannel, receiveMessageOnPort } = require("worker_threads");
const { port1, port2 } = new MessageChannel();
for (const n of [1, 2, 3]) port1.postMessage(n);
console.log(port2.hasRef(), receiveMessageOnPort(port2));
setImmediate(() => {
  port2.once("message", (n) => console.log("once", n, port2.hasRef()));
  console.log(port2.hasRef());
});
process.on("exit", () => console.log(receiveMessageOnPort(port2)));
