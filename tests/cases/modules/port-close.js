const { port1, port2 } = new MessageChannel();
port1.on("close", () => console.log("port1 close"));
port2.on("close", () => console.log("port2 close")).on("message", console.log);
port1.postMessage("before");
port1.close();
port1.postMessage("after");
const turn = (n) => n <= 3 && setImmediate(() => (console.log("turn", n), turn(n + 1)));
turn(1);
