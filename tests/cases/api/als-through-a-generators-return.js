const storage = new (require("async_hooks").AsyncLocalStorage)();
const generator = (async function* () {
  try {
    yield 1;
  } finally {
    console.log("finally", storage.getStore());
  }
})();
generator.next().then(() => storage.run("closing", () => generator.return()));
Promise.resolve().then(() => {
  storage.enterWith("entered");
  return { then: () => console.log("then", storage.getStore()) };
});
