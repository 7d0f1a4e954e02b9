// No timeout overtakes a signal, and a child that is stopped holds nobody up.
const assert = require("assert");
const { once } = require("events");
const { setTimeout: sleep } = require("timers/promises");

async function parent() {
  const child = require("child_process").fork(__filename);
  const soon = (event) => once(child, event, { signal: AbortSignal.timeout(60_000) });
  await soon("message");
  child.kill("SIGSTOP");
  await sleep(20);
  child.kill("SIGCONT");
  child.kill("SIGUSR2");
  assert.deepStrictEqual((await soon("message"))[0], "signalled");
  child.kill("SIGKILL");
  await soon("exit");
  setTimeout(console.log, 3_600_000, "ok");
}

if (process.send) {
  process.on("SIGUSR2", () => process.send("signalled"));
  setInterval(() => {}, 5);
  process.send("ready");
} else parent();
