// A timer falls due though the loop always has a message to take.
const { port1, port2 } = new MessageChannel();
port1.on("message", () => port1.postMessage(0));
port2.on("message", () => port2.postMessage(0));
port1.postMessage(0);
setTimeout(() => {
  port1.close();
  console.log("ok");
}, 2);
