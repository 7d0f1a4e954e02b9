// Asks the Redis on a port, with a timeout of a second for each answer, and sleeps between questions.
const assert = require("assert");
const { once } = require("events");
const { setTimeout: sleep } = require("timers/promises");

(async () => {
  const socket = require("net").connect(Number(process.argv[2]), "localhost");
  const ask = async (command) => {
    socket.write(`${command}\r\n`);
    return `${await once(socket, "data", { signal: AbortSignal.timeout(1000) })}`.trim();
  };
  for (let i = 0; i < 10; i++) assert.strictEqual(await ask("PING"), "+PONG");
  assert.strictEqual(await ask(`SET ${process.pid} here PX 10`), "+OK");
  await sleep(30);
  assert.strictEqual(await ask(`GET ${process.pid}`), "$-1");
  socket.destroy();
  console.log("ok");
})();
