// Performs each command that it is sent on one instance of the engine, as the playground does.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parentPort } from "node:worker_threads";
import { Engine } from "../../npm/lib/engine.js";
import { nodeSystem } from "../../npm/lib/system.js";
import { root } from "../support/native.mjs";

const engine = new Engine(new WebAssembly.Module(readFileSync(join(root, "target/evloop.wasm"))));

parentPort.on("message", (words) => {
  const chunks = [[], [], []];
  const print = (descriptor, bytes) => void chunks[descriptor].push(Buffer.from(bytes));
  const exit = engine.run({ ...nodeSystem(words), print });
  const [, stdout, stderr] = chunks.map((stream) => Buffer.concat(stream).toString());
  parentPort.postMessage({ exit, stdout, stderr });
});
