// Hands commands to the worker one at a time, and replaces a worker that does not come back.

/** @import { Ending } from "./answers.js" */
/** @typedef {{ words: string[], files: Record<string, string>, signal: AbortSignal, onOutput?: (text: string) => void }} Job */

/** The engine stops most programs itself, sooner. This is for the built-ins that cannot be stopped. */
const PATIENCE_SECONDS = 10;
/** A new worker must warm up again, so a command that nobody waits for may still end by itself. */
const GRACE_MS = 200;

async function download() {
  const response = await fetch("evloop.wasm.xz");
  if (!response.ok) throw new Error(`evloop.wasm.xz: ${response.status} ${response.statusText}`);
  return response.blob();
}

/** The first worker compiles it, and hands that back for any later one. @type {Promise<Blob | WebAssembly.Module>} */
let engine = download();
let worker = new Worker("worker.js");
/** @type {Promise<unknown>} */
let latest = Promise.resolve();

/** @type {(job: Job, code: Blob | WebAssembly.Module) => Promise<Ending>} */
function perform({ words, files, signal, onOutput }, code) {
  return new Promise((resolve) => {
    const ending = { exit: 1, stdout: "", stderr: "" };
    let watchdog = 0;
    const end = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", watch);
      resolve(ending);
    };
    const giveUp = (/** @type {string} */ why) => {
      worker.terminate();
      worker = new Worker("worker.js");
      ending.stderr = `error: ${why}`;
      end();
    };
    const watch = () => {
      clearTimeout(watchdog);
      const why = `the program was still busy after ${PATIENCE_SECONDS} seconds, and has been stopped`;
      watchdog = setTimeout(giveUp, signal.aborted ? GRACE_MS : PATIENCE_SECONDS * 1000, why);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      giveUp(`the engine has failed: ${event.message ?? "its worker did not start"}`);
    };
    worker.onmessage = ({ data: { module, exit, stdout = "", stderr = "" } }) => {
      if (module) engine = Promise.resolve(module);
      Object.assign(ending, {
        exit: exit ?? ending.exit,
        stdout: ending.stdout + stdout,
        stderr: ending.stderr + stderr,
      });
      if (exit !== undefined) return end();
      if (signal.aborted) return;
      watch();
      if (stdout) onOutput?.(stdout);
    };
    signal.addEventListener("abort", watch);
    watch();
    worker.postMessage({ code, words, files });
  });
}

/** Gives nothing if the job has been aborted. @type {(job: Job) => Promise<Ending | undefined>} */
export function run(job) {
  const attempt = latest
    .then(() => engine)
    .then((code) => (job.signal.aborted ? undefined : perform(job, code)))
    .catch((error) => ({
      exit: 1,
      stdout: "",
      stderr: `error: the engine cannot be loaded: ${error.message}`,
    }));
  latest = attempt;
  return attempt.then((ending) => (job.signal.aborted ? undefined : ending));
}
