// `os`.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const process = require("./process");

/** @type {Record<string, string> | undefined} */
let known;
const facts = () => (known ??= host.describeSystem());

/** The values of the lines "NAME: value". @type {(text: string, name: string) => string[]} */
const fields = (text, name) =>
  Array.from(text.matchAll(new RegExp(`^${name}\\s*:\\s*(.*)`, "gm")), (match) => match[1]);

/** @type {(text: string, name: string) => number} */
const numberIn = (text, name) => Number.parseInt(fields(text, name)[0] ?? "0", 10);

const CHANGES = "its result changes from moment to moment";

function cpus() {
  const [models, speeds] = ["model name", "cpu MHz"].map((name) => fields(facts().processors, name));
  return Array.from(facts().times.matchAll(/^cpu\d+ (.*)/gm), (match, index) => {
    const [user, nice, sys, idle, , irq] = match[1].split(" ").map((ticks) => 10 * Number(ticks));
    const cpu = {
      model: models[index] ?? "unknown",
      speed: Number.parseInt(speeds[index] ?? "0", 10),
      times: { user, nice, sys, idle, irq },
    };
    for (const name of ["speed", "times"])
      host.differsOnReading(cpu, name, "reads the figures of `os.cpus`", CHANGES);
    return cpu;
  });
}

function userInfo() {
  const uid = numberIn(facts().status, "Uid");
  const users = facts()
    .users.split("\n")
    .map((line) => line.split(":"));
  const [username = "", , , gid = "0", , homedir = "", shell = ""] =
    users.find((user) => user[2] === String(uid)) ?? [];
  return { uid, gid: Number(gid), username, homedir, shell };
}

const os = {
  EOL: "\n",
  devNull: "/dev/null",
  arch: () => ({ x86_64: "x64", aarch64: "arm64", x86: "ia32" })[facts().machine] ?? facts().machine,
  availableParallelism: () => Number(facts().parallelism),
  cpus,
  endianness: () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? "LE" : "BE"),
  freemem: () => 1024 * numberIn(facts().memory, "MemAvailable"),
  homedir: () => process.env.HOME ?? userInfo().homedir,
  hostname: () => facts().hostname.trim(),
  loadavg: () => [0, 1, 2].map((index) => Number(facts().load.split(" ")[index] ?? 0)),
  machine: () => facts().machine,
  platform: () => "linux",
  release: () => facts().release.trim(),
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp").replace(/(.)\/$/, "$1"),
  totalmem: () => 1024 * numberIn(facts().memory, "MemTotal"),
  type: () => "Linux",
  uptime: () => Number(facts().uptime.split(" ")[0]) + host.now() / 1000,
  userInfo,
  version: () => facts().version.trim(),
};
for (const name of ["freemem", "loadavg", "uptime"]) {
  const read = os[name];
  os[name] = () => {
    host.differs(`calls \`os.${name}\``, CHANGES);
    return read();
  };
}
module.exports = errors.withRefusals(os, "os.", "constants getPriority networkInterfaces setPriority");
