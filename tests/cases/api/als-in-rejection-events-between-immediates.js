const storage = new (require("async_hooks").AsyncLocalStorage)();
process.on("unhandledRejection", (reason) => console.log("unhandled", reason, storage.getStore()));
process.on("rejectionHandled", () => console.log("handled", storage.getStore()));
const early = Promise.reject("early");
let reject;
new Promise((_, fail) => (reject = fail));
(async () => {
  await null;
  storage.enterWith("entered");
})();
setImmediate(() => {
  early.catch(() => {});
  reject("late");
});
setImmediate(() => {});
