// Rounds of every kind of work. Each callback has a slot, which it must fill exactly once.
const seconds = 600;

const fs = require("fs");
const net = require("net");
const { setTimeout: sleep } = require("timers/promises");

const server = net.createServer((socket) => socket.on("data", (chunk) => socket.write(chunk)));

/** @type {(slots: number[], done: () => void) => void} */
function startRound(slots, done) {
  let left = 0;
  function expect() {
    const slot = slots.push(0) - 1;
    left += 1;
    return () => {
      slots[slot] += 1;
      left -= 1;
      if (left === 0) done();
    };
  }
  const fail = () => {
    throw new Error("a cancelled timer ran");
  };
  for (let i = 0; i < 50; i++) {
    setTimeout(expect(), i % 4);
    clearTimeout(setTimeout(fail, 1 + i * 997));

    const settled = expect();
    const cycle = Promise.withResolvers();
    cycle.back = cycle;
    cycle.promise.then((value) => value.back === cycle && settled());
    setImmediate(() => process.nextTick(cycle.resolve, cycle));
    // One that never settles, and refers to itself.
    const stuck = Promise.withResolvers();
    stuck.promise.then(() => stuck.resolve(stuck));
  }
  for (let i = 0; i < 5; i++) {
    const [wasRead, echoed, closed] = [expect(), expect(), expect()];
    fs.readFile("../programs/kilobyte.txt", "utf8", (error, text) => text.length === 1024 && wasRead());
    const socket = net.connect(server.address().port, "127.0.0.1", () => socket.write("ping"));
    socket.on("data", (chunk) => {
      if (String(chunk) === "ping") echoed();
      socket.end();
    });
    socket.on("close", closed);
  }
}

server.listen(0, "127.0.0.1", async () => {
  let rounds = 0;
  while (performance.now() < seconds * 1000) {
    const slots = [];
    await new Promise((done) => startRound(slots, done));
    await sleep(10);
    const wrong = slots.find((count) => count !== 1);
    if (wrong !== undefined) throw new Error(`a callback ran ${wrong} times`);
    rounds += 1;
  }
  server.close();
  console.log(rounds, "rounds");
});
