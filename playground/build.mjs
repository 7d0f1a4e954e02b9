// Builds the site: `node playground/build.mjs ENGINE FOLDER`. `scripts/build-site` makes the engine first.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { runInWasm } from "../npm/lib/wasm.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const [engine, site] = process.argv.slice(2).map((path) => resolve(path));
/** @type {(...parts: string[]) => string} */
const read = (...parts) => readFileSync(resolve(here, ...parts), "utf8");

/** Gives the paths of all that has gone in. */
async function bundle() {
  const gallery = JSON.parse(read("examples/index.json")).map(({ file, ...example }) => ({
    ...example,
    lang: extname(file).slice(1),
    text: read("examples", file),
  }));
  const { metafile } = await build({
    absWorkingDir: here,
    entryPoints: { main: "src/main.js", worker: "src/worker.js", style: "style/index.css" },
    outdir: site,
    bundle: true,
    minify: true,
    target: "es2022",
    define: { GALLERY: JSON.stringify(gallery) },
    alias: { "stream/web": "./src/web-streams.js" },
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** The viewer is the page that the engine itself writes, for an empty program. */
async function writeViewer() {
  const path = join(site, "viewer.html");
  if ((await runInWasm(engine, ["explain", "--lang=el", "--eval=", "--html", path])) !== 0)
    throw new Error("The engine wrote no page.");
  const bridge = `<style>\n${read("bridge.css")}</style>\n<script>\n${read("bridge.js")}</script>\n</body>`;
  writeFileSync(
    path,
    read(path).replace("</body>", () => bridge),
  );
}

/** @param {string} folder */
function licenceOf(folder) {
  const { license, author } = JSON.parse(read(folder, "package.json"));
  return existsSync(resolve(here, folder, "LICENSE"))
    ? read(folder, "LICENSE")
    : `${license}, by ${author}\n`;
}

/** @param {string[]} inputs */
function writeLicences(inputs) {
  const packages = new Set(
    inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const notices = [...packages]
    .sort()
    .map((folder) => `${folder.split("node_modules/").at(-1)}\n\n${licenceOf(folder)}`);
  writeFileSync(join(site, "licences.txt"), [`evloop\n\n${read("../LICENSE")}`, ...notices].join("\n\n"));
}

rmSync(site, { recursive: true, force: true });
cpSync(join(here, "static"), site, { recursive: true });
const xz = ["--stdout", "--check=crc32", "--lzma2=preset=6e,lc=4,pb=0,nice=273", engine];
writeFileSync(join(site, "evloop.wasm.xz"), execFileSync("xz", xz, { maxBuffer: Infinity }));
writeLicences(await bundle());
await writeViewer();
const bytes = readdirSync(site).reduce(
  (sum, name) => sum + gzipSync(readFileSync(join(site, name))).length,
  0,
);
console.log(`${process.argv[3]}: ${bytes.toLocaleString("en")} bytes with gzip`);
