const storage = new (require("async_hooks").AsyncLocalStorage)();
process.on("unhandledRejection", (reason) => console.log(reason, storage.getStore()));
Promise.resolve().then(() => {
  throw "unhandled";
});
(async () => {
  await null;
  storage.enterWith("entered");
})();
