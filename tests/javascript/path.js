const path = require("path");

for (const file of ["", ".", "..", "/", "a", "a/", "/a", "/a/b.c.d", "a//b/../c/", "../../a", "/../a", ".rc", "a.", "./"]) {
  const { root, dir, base, ext, name } = path.parse(file);
  console.log(JSON.stringify([
    file, root, dir, base, ext, name, path.normalize(file), path.dirname(file), path.basename(file, ".d"),
    path.extname(file), path.join("x", file), path.resolve("/r/s", file), path.format(path.parse(file)),
    path.relative("/r/t", path.resolve("/r/s", file)),
  ]));
}
console.log(path.join(), path.resolve() === process.cwd(), path.format({ name: "a", ext: "b" }));
try { path.join("a", 1); } catch (error) { console.log(error.code); }
