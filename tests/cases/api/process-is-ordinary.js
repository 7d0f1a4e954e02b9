const { nextTick } = process;
console.log(Object.keys(process).includes("env"), Object.hasOwn(process, "argv"), Object.hasOwn(process, "emit"));
console.log(process instanceof require("events"), process.constructor.name, `${process}`);
console.log(process === require("process"), process === globalThis.process, nextTick === process.nextTick);
console.log(delete process.title, "title" in process);
process.on("own", function () {
  console.log(this === process);
});
process.emit("own");
const child = Object.create(process);
child.mine = 1;
console.log(process.mine, typeof child.cwd);
console.log(typeof structuredClone(process.env), require("util").types.isProxy(process.env));
console.log(require("util").inspect(process.env).startsWith("{"));
