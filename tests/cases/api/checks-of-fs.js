const fs = require("fs");
const file = __filename;
const done = () => {};
const show = (call) => {
  try {
    call();
    console.log("accepted", `${call}`.slice(6));
  } catch (error) {
    console.log(error.name, error.code, `${call}`.slice(6));
  }
};
show(() => fs.readFile(file));
show(() => fs.readFile(file, "nope", done));
show(() => fs.readFile(file, 1, done));
show(() => fs.readFile(file, { signal: 1 }, done));
show(() => fs.readFileSync(file, { encoding: "nope" }));
show(() => fs.readFileSync(file, { flag: "nope" }));
show(() => fs.readFileSync(file, done));
show(() => fs.readFileSync(Buffer.from("a\0b")));
show(() => fs.readFileSync({}));
show(() => fs.writeFileSync("missing/file", "", "nope"));
show(() => fs.writeFileSync("missing/file", 1));
show(() => fs.writeFileSync("missing/file", "", 1));
show(() => fs.appendFile("missing/file", "", "nope", done));
show(() => fs.stat("a\0b", done));
show(() => fs.statSync("a\0b", { throwIfNoEntry: false }));
show(() => fs.statSync(1));
show(() => fs.unlinkSync(1));
show(() => fs.readdirSync(1));
show(() => fs.readdirSync(".", "nope"));
show(() => fs.accessSync(file, -1));
show(() => fs.accessSync(file, null));
show(() => fs.accessSync(file, NaN));
show(() => fs.accessSync(file, 1.5 + 3));
show(() => fs.access(file, {}, done));
show(() => fs.writeSync("1", ""));
show(() => fs.writeSync(-1, ""));
show(() => fs.writeSync(1, 1));
show(() => fs.writeSync(1, Buffer.from("ab"), 3));
show(() => fs.writeSync(1, Buffer.from("ab"), 1, 2));
show(() => fs.writeSync(1, Buffer.from("ab"), -1));
show(() => fs.writeSync(1, Buffer.from("ab"), 0, -1));
show(() => fs.writeSync(1, Buffer.from("abc"), 1));
show(() => fs.writeSync(1, Buffer.from("abc"), { offset: 1, length: 1 }));
show(() => fs.writeSync(1, "6162", null, "hex"));
show(() => console.log(fs.readdirSync(__dirname, "buffer").every(Buffer.isBuffer)));
show(() => console.log(fs.readdirSync(__dirname, "hex").every((name) => /^[\da-f]+$/.test(name))));

