// Says that it has been refused, and retries for a minute until something outside listens on the port in its argument.
const { once } = require("events");
const net = require("net");
const { setTimeout: sleep } = require("timers/promises");

(async () => {
  for (let attempt = 0; attempt < 600; attempt++) {
    const socket = net.connect(Number(process.argv[2]), "127.0.0.1");
    if (await once(socket, "connect").catch(() => false)) return socket.destroy();
    if (attempt === 0) console.log("refused");
    await sleep(100);
  }
  throw new Error("the service never came up");
})();
