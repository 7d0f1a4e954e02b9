process.on("uncaughtException", (error) => console.log("caught", error));
for (const number of [1, 2]) {
  process.nextTick(() => {
    throw number;
  });
}
process.nextTick(() => console.log("tick"));
setImmediate(() => console.log("immediate"));
