// Hands commands to the worker one at a time, and replaces a worker that does not come back.

/** @import { Fault } from "./answers.js" */
/** @typedef {{ words: string[], files: Record<string, string>, signal: AbortSignal, onOutput: (text: string) => void }} Job */

/** The engine stops most programs itself, sooner. This is for the built-ins that cannot be stopped. */
const PATIENCE_SECONDS = 10;
/** A new worker must warm up again, so a command that nobody waits for may still end by itself. */
const GRACE_MS = 200;
/** The pause before each further attempt to load the engine. */
const RETRY_PAUSES_MS = [100, 500];

/** @type {(kind: Fault["kind"], message: string) => Fault} */
export const faultOf = (kind, message) => ({ kind, message, report: "", range: null });

async function download() {
  const response = await fetch("evloop.wasm.xz");
  if (!response.ok) throw new Error(`the server says ${response.status} ${response.statusText}`);
  return response.blob();
}

/** As it was downloaded, until the first worker hands it back compiled. @type {Blob | WebAssembly.Module | undefined} */
let engine;
/** @type {Worker | undefined} */
let worker;
/** @type {Promise<unknown>} */
let latest = Promise.resolve();

function dismissWorker() {
  worker?.terminate();
  worker = undefined;
}

/** Gives the worker, and starts one if there is none. */
function hireWorker() {
  worker ??= Object.assign(new Worker("worker.js"), { onerror: dismissWorker });
  return worker;
}

/** Rejects if the engine does not start. @type {(job: Job, code: Blob | WebAssembly.Module) => Promise<Fault | undefined>} */
function perform({ words, files, signal, onOutput }, code) {
  return new Promise((resolve, reject) => {
    const own = hireWorker();
    let complaint = "";
    let watchdog = 0;
    const stopWatching = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", watch);
    };
    const giveUp = () => {
      stopWatching();
      dismissWorker();
      resolve(
        faultOf("limit", `the program was still busy after ${PATIENCE_SECONDS} seconds, so evloop gave up`),
      );
    };
    const fail = (/** @type {string} */ why) => {
      stopWatching();
      dismissWorker();
      reject(new Error(why));
    };
    const watch = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(giveUp, signal.aborted ? GRACE_MS : PATIENCE_SECONDS * 1000);
    };
    own.onerror = (event) => {
      event.preventDefault();
      fail(event.message ?? "its worker did not start");
    };
    own.onmessage = ({ data: { module, unfit, exit, stdout, stderr = "" } }) => {
      if (module) engine = module;
      complaint += stderr;
      if (unfit !== undefined) return fail(unfit);
      if (exit !== undefined) {
        stopWatching();
        // A command complains only when it has run out of stack or memory itself.
        return resolve(complaint ? faultOf("limit", complaint.replace(/^error: /, "").trim()) : undefined);
      }
      if (signal.aborted) return;
      watch();
      if (stdout) onOutput(stdout);
    };
    signal.addEventListener("abort", watch);
    watch();
    own.postMessage({ code, words, files });
  });
}

/** Nothing is kept of a load that has failed, so the next job tries afresh too. @type {(job: Job) => Promise<Fault | undefined>} */
async function loadAndPerform(job) {
  for (let attempt = 0; !job.signal.aborted; attempt += 1) {
    try {
      // It starts while the engine is on its way.
      hireWorker();
      engine ??= await download();
      if (!job.signal.aborted) return await perform(job, engine);
    } catch (error) {
      if (engine instanceof Blob) engine = undefined;
      if (attempt === RETRY_PAUSES_MS.length)
        return faultOf("engine", `the engine could not be loaded: ${error.message}`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSES_MS[attempt]));
    }
  }
  return undefined;
}

/** Gives what kept the job from ending, unless it has been aborted. @type {(job: Job) => Promise<Fault | undefined>} */
export function run(job) {
  const attempt = latest.then(() => loadAndPerform(job));
  latest = attempt;
  return attempt.then((fault) => (job.signal.aborted ? undefined : fault));
}
