const fs = require("fs");
const folder = fs.mkdtempSync(require("path").join(require("os").tmpdir(), "case-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const attempt = (name, ...values) => {
  const inside = values.map((value) => (typeof value === "string" ? `${folder}/${value}` : value));
  return fs.promises[name](...inside).catch((error) => error.message).then((result) => console.log(name, String(result).replaceAll(folder, "")));
};
(async () => {
  await attempt("mkdir", "a/b");
  await attempt("mkdir", "a/b", { recursive: true });
  await attempt("mkdir", "a");
  fs.writeFileSync(`${folder}/a/b/file`, "text");
  await attempt("mkdir", "a/b/file/c", { recursive: true });
  await attempt("mkdir", "a/b/file", { recursive: true });
  await attempt("rmdir", "a");
  await attempt("rmdir", "a/b/file");
  await attempt("rm", "a");
  await attempt("rm", "none");
  await attempt("rename", "none", "other");
  await attempt("rename", "a", "a/b/c");
  await attempt("rename", "a/b/file", "a");
  await attempt("rename", "a", "moved");
  await attempt("readFile", "moved/b/../b/file");
  await attempt("readdir", "a");
  await attempt("rm", "moved", { recursive: true });
  await attempt("readdir", ".");
})();
