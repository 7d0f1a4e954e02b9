const fs = require("fs");
const folder = fs.mkdtempSync(require("path").join(require("os").tmpdir(), "case-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const pause = () => { for (const end = Date.now() + 20; Date.now() < end; ); };
const calls = {
  mkdir: (done) => fs.mkdir(`${folder}/a`, done),
  "mkdir -p": (done) => fs.mkdir(`${folder}/a/b/c`, { recursive: true }, done),
  "mkdir -p again": (done) => fs.mkdir(`${folder}/a`, { recursive: true }, done),
  rename: (done) => fs.rename(`${folder}/a`, `${folder}/z`, done),
  rmdir: (done) => fs.rmdir(`${folder}/z/b/c`, done),
  "rm -r": (done) => fs.rm(`${folder}/z`, { recursive: true }, done),
  "rm -f": (done) => fs.rm(`${folder}/z`, { force: true }, done),
  mkdtemp: (done) => fs.mkdtemp(`${folder}/t`, done),
};
function measure([name, ...rest]) {
  let [turns, isOver] = [0, false];
  calls[name]((error) => { isOver = true; console.log(name, turns, error); });
  const turn = () => { turns++; pause(); setImmediate(() => (isOver ? rest.length && measure(rest) : turn())); };
  turn();
}
setImmediate(measure, Object.keys(calls));
