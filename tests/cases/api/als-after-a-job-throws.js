const storage = new (require("async_hooks").AsyncLocalStorage)();
const show = (name) => console.log(name, storage.getStore());
process.on("uncaughtException", show);
queueMicrotask(() => {
  storage.enterWith("entered");
  throw "thrown";
});
queueMicrotask(() => show("next job"));
queueMicrotask(() => show("later job"));
