// Linux may give one port to two clients of different servers. Both are the run's own, so the day is skipped.
const assert = require("assert");
const { once } = require("events");
const net = require("net");

async function listen() {
  const server = net.createServer((socket) => {
    setTimeout(() => socket.end("hello"), 86_400_000);
    server.close();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

async function main() {
  const ports = [await listen(), await listen()];
  const connect = (port, localPort) => net.connect({ host: "127.0.0.1", port, localAddress: "127.0.0.1", localPort });
  const first = connect(ports[0]);
  // It binds in a tick, and no poll may come before the second has connected.
  await new Promise(process.nextTick);
  const second = connect(ports[1], first.localPort);
  await once(second, "connect");
  assert.strictEqual(second.localPort, first.localPort);
  for (const client of [first, second]) assert.strictEqual(String(await once(client, "data")), "hello");
  console.log("ok");
}

main();
