// Makes a program of workers, Node children, messages, files and timers from the number that is its argument, and runs
// it in the current folder. It passes on any machine, and prints each event with its time.
const assert = require("assert");
const { execFile, execFileSync, fork } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const net = require("net");
const { setImmediate: nextTurn, setTimeout: sleep } = require("timers/promises");
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");

const own = isMainThread ? JSON.parse(process.argv[2]) : workerData;
const { number = own, name = "main", start = Date.now(), cell } = own;
const depth = name.split(".").length;

let state = [...name].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), number);
function below(count) {
  state = (state + 0x9e3779b9) | 0;
  const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 8) % count;
}
const pick = (options) => options[below(options.length)];
const some = (most, make) => Array.from({ length: 1 + below(most) }, (_, index) => make(index));

const log = (words) => fs.writeSync(1, `${Date.now() - start} ${name} ${words}\n`);
const stamp = () => ({ date: Date.now(), fine: String(process.hrtime.bigint()) });
const isPast = ({ date, fine }) => assert(date <= Date.now() && BigInt(fine) <= process.hrtime.bigint(), "a clock went back");
const lengths = [0, 1, 2, 5, 12, 30];

// Each of these draws its numbers at once, so that the program does not depend on the order of its events.
const steps = {
  timer: (ms = pick(lengths)) => async () => {
    const before = performance.now();
    await sleep(ms);
    assert(performance.now() - before > ms - 2, "a timer was early");
  },
  immediate: () => nextTurn,
  spin: (ms = pick([1, 3])) => () => {
    for (const end = Date.now() + ms; Date.now() < end; );
  },
  block: (ms = pick(lengths)) => () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms),
  write: (file = `file${below(2)}`, draft = `${name}-${below(1e6)}`) => async () => {
    await fs.promises.writeFile(draft, JSON.stringify(stamp()));
    await fs.promises.rename(draft, file);
  },
  read: (file = `file${below(2)}`) => async () => {
    const text = await fs.promises.readFile(file, "utf8").catch(() => null);
    if (text === null) return "nothing";
    isPast(JSON.parse(text));
    assert((await fs.promises.stat(file)).mtimeMs <= Date.now() + 1, "a file is from the future");
    return JSON.parse(text).date - start;
  },
  socket: () => async () => {
    const server = net.createServer((socket) => socket.end(JSON.stringify(stamp()))).listen(0, "127.0.0.1");
    await once(server, "listening");
    isPast(JSON.parse(await once(net.connect(server.address().port, "127.0.0.1"), "data")));
    server.close();
  },
};
const rareSteps = {
  pipe: () => async () => {
    const script = "setTimeout(() => console.log(Date.now()), 3)";
    const date = await new Promise((resolve) => execFile(process.execPath, ["-e", script], (_, output) => resolve(output)));
    assert(start <= date && date <= Date.now(), "a child's clock is another");
  },
  sync: () => () => assert(Number(execFileSync(process.execPath, ["-p", "`${Date.now()}`"])) <= Date.now()),
};

/** Steps one after another. `more` adds those that need another loop. */
function chain(more = {}) {
  const all = { ...steps, ...more, ...(below(8) === 0 && rareSteps) };
  const planned = some(4, (_, kind = pick(Object.keys(all))) => [kind, all[kind]()]);
  return async () => {
    for (const [kind, step] of planned) log(`${kind} ${(await step()) ?? ""}`);
  };
}

function talkTo(channel, send) {
  const waiting = new Map();
  channel.on("message", ({ question, answer, ...sent }) => {
    isPast(sent);
    if (question) {
      log(`is asked ${question}`);
      send({ answer: question, ...stamp() });
    } else waiting.get(answer)();
  });
  const ask = (question) => new Promise((resolve) => {
    const limit = setTimeout(() => assert.fail("a timeout overtook an answer"), 60_000);
    waiting.set(question, () => resolve(clearTimeout(limit)));
    send({ question, ...stamp() });
  });
  const asking = (question = `${name}?${below(1e6)}`) => () => ask(question);
  return { ask, steps: { ask: asking, askAgain: asking } };
}

function descendant(index) {
  const [isWorker, blocks] = [below(5) < 3, below(3) === 0];
  const data = { number, name: `${name}.${index}`, start };
  const shared = isWorker && blocks ? new Int32Array(new SharedArrayBuffer(4)) : undefined;
  const other = isWorker ? new Worker(__filename, { workerData: { ...data, cell: shared } }) : fork(__filename, [JSON.stringify(data)]);
  const send = (message) => (isWorker ? other.postMessage(message) : other.send(message));
  const [talk, exit] = [talkTo(other, send), once(other, "exit")];
  const isDone = new Promise((resolve) => other.on("message", ({ question }) => question === "done" && resolve()));
  const chains = some(2, () => chain(talk.steps));
  return async () => {
    if (shared) assert.notStrictEqual(Atomics.wait(shared, 0, 0, 60_000), "timed-out");
    await Promise.all([isDone, ...chains.map((run) => run())]);
    await talk.ask("end");
    assert.strictEqual((await exit)[0], 0);
    log(`has seen ${data.name} exit`);
  };
}

async function main() {
  const parent = parentPort ?? (process.send && process);
  const talk = parent && talkTo(parent, (message) => (parentPort ? parentPort.postMessage(message) : process.send(message)));
  const mayEnd = parent && new Promise((resolve) => parent.on("message", ({ question }) => question === "end" && resolve()));
  if (cell) {
    Atomics.store(cell, 0, 1);
    Atomics.notify(cell, 0);
  }
  const hasDescendants = depth === 1 || (depth === 2 && below(4) === 0);
  const all = [...some(3, () => chain(talk?.steps)), ...(hasDescendants ? some(4 - depth, descendant) : [])];
  await Promise.all(all.map((run) => run()));
  if (!parent) return log("ok");
  await Promise.all([talk.ask("done"), mayEnd]);
  if (parentPort) parentPort.unref();
  else process.channel.unref();
}

main();
