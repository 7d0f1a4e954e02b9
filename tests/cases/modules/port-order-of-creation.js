const [a, b] = [new MessageChannel(), new MessageChannel()];
const hear = (port, name, then) => port.on("message", (text) => { console.log(name, text); then?.(); port.unref(); });
hear(a.port1, "a1");
hear(a.port2, "a2", () => { a.port2.postMessage("back"); b.port2.postMessage("ahead"); });
hear(b.port1, "b1");
hear(b.port2, "b2");
b.port1.postMessage("first sent");
a.port1.postMessage("second sent");
setImmediate(() => console.log("immediate"));
