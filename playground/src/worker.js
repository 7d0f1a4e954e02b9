// Runs commands on the engine. All that a program can reach is the few files that come with its command.
import { XzReadableStream } from "xz-decompress";
import { Engine } from "../../npm/lib/engine.js";

const FOLDER = "/playground";
const [DIRECTORY, REGULAR] = [0o040755, 0o100644];
const [STDOUT, STDERR] = [1, 2];

/** @type {(code: string) => never} */
function fail(code) {
  throw Object.assign(new Error(code), { code });
}

/** @type {(words: string[], files: Record<string, string>) => import("../../npm/lib/engine.js").System} */
function systemFor(words, files) {
  const contents = new Map(
    Object.entries(files).map(([name, text]) => [`${FOLDER}/${name}`, new TextEncoder().encode(text)]),
  );
  const folders = new Map([
    ["/", [FOLDER.slice(1)]],
    [FOLDER, Object.keys(files)],
  ]);
  const realpath = (/** @type {string} */ path) => {
    let here = path.startsWith("/") ? "/" : FOLDER;
    for (const name of path ? path.split("/") : fail("ENOENT")) {
      if (!folders.has(here)) fail("ENOTDIR");
      if (name === "..") here = "/";
      else if (name !== "" && name !== ".") here = `${here === "/" ? "" : here}/${name}`;
      if (!folders.has(here) && !contents.has(here)) fail("ENOENT");
    }
    return here;
  };
  const stat = (/** @type {string} */ path) => {
    const bytes = contents.get(realpath(path));
    return {
      mode: bytes ? REGULAR : DIRECTORY,
      size: bytes?.length ?? 0,
      modifiedMs: 0,
      device: 0,
      inode: 0,
    };
  };
  const decoders = { [STDOUT]: new TextDecoder(), [STDERR]: new TextDecoder() };
  return {
    process: () => ({
      arguments: ["evloop", ...words],
      variables: [],
      executable: "/evloop",
      id: 1,
      machine: ["wasm32", 1],
    }),
    columns: () => null,
    print: (descriptor, bytes) =>
      postMessage({
        [descriptor === STDOUT ? "stdout" : "stderr"]: decoders[descriptor].decode(bytes, { stream: true }),
      }),
    readInput: () => new Uint8Array(),
    fstat: () => fail("EBADF"),
    stat,
    lstat: stat,
    realpath,
    readlink: () => fail("EINVAL"),
    readdir: (path) => folders.get(realpath(path)) ?? fail("ENOTDIR"),
    readFile: (path, most) => contents.get(realpath(path))?.subarray(0, most) ?? fail("EISDIR"),
    writeFile: () => fail("EROFS"),
  };
}

/** The engine comes compressed, since many static hosts compress WebAssembly poorly or not at all. @param {Blob} packed */
async function compile(packed) {
  const headers = { "content-type": "application/wasm" };
  const module = await WebAssembly.compileStreaming(
    new Response(new XzReadableStream(packed.stream()), { headers }),
  );
  postMessage({ module });
  return module;
}

/** @type {Engine} */
let engine;

addEventListener("message", async ({ data: { code, words, files } }) => {
  try {
    engine ??= new Engine(code instanceof Blob ? await compile(code) : code);
    postMessage({ exit: engine.run(systemFor(words, files)) });
  } catch (error) {
    postMessage({ unfit: error.message });
  }
});
