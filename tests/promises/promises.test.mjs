// Generated programs must print on evloop what they print on Node. Each runs in a process of its own.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { MODULES, program } from "./generator.mjs";

const {
  EVLOOP = join(import.meta.dirname, "../../target/debug/evloop"),
  EVLOOP_FIRST_SEED = 1,
  EVLOOP_NODES = "22 26",
  EVLOOP_PROGRAMS = 60,
  PEERS = join(homedir(), ".cache/evloop-peers"),
} = process.env;
const folder = join(import.meta.dirname, "../../target/tmp/promises");

const outcomeOf = (command, ...values) =>
  new Promise((resolve) =>
    execFile(command, values, { timeout: 120_000, maxBuffer: 1 << 26 }, (error, stdout) =>
      resolve([...stdout.split("\n"), `exit ${error?.code ?? error?.signal ?? 0}`]),
    ),
  );

test("generated programs print what Node prints", async (t) => {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(MODULES)) writeFileSync(join(folder, name), text);
  const seeds = Array.from({ length: EVLOOP_PROGRAMS }, (_, at) => Number(EVLOOP_FIRST_SEED) + at).values();
  const complaints = [];
  let lines = 0;
  async function compare(seed) {
    const file = join(folder, `${seed}.cjs`);
    writeFileSync(file, program(seed));
    for (const version of EVLOOP_NODES.split(" ")) {
      const wanted = await outcomeOf(join(PEERS, `bin/node${version}`), file);
      const got = await outcomeOf(EVLOOP, "run", "--virtual", "--node", version, file);
      const at = wanted.findIndex((line, index) => line !== got[index]);
      lines += wanted.length - 2;
      if (wanted.at(-1) !== "exit 0") return complaints.push(`${file} fails on Node ${version}`);
      if (at >= 0)
        return complaints.push(`${file} on ${version}, line ${at + 1}: "${got[at]}", not "${wanted[at]}"`);
    }
    rmSync(file);
  }
  const work = async () => {
    for (const seed of seeds) await compare(seed);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  t.diagnostic(`${EVLOOP_PROGRAMS} programs, ${lines} lines compared, ${complaints.length} differ`);
  assert.ok(complaints.length === 0, complaints.join("\n"));
});
