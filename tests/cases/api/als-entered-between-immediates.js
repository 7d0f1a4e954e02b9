const storage = new (require("async_hooks").AsyncLocalStorage)();
const immediate = () => new Promise((resolve) => setImmediate(resolve));
(async () => {
  await null;
  storage.enterWith("entered");
})();
for (const name of ["between", "after"]) {
  (async () => {
    await immediate();
    console.log(name, storage.getStore());
  })();
}
