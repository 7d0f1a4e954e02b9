process.once("beforeExit", () => {
  console.log("beforeExit");
  setImmediate(() => console.log("one more turn"));
});
process.on("exit", () => console.log("exit"));

setTimeout(() => {}, 60_000).unref();
console.log("main");
