const storage = new (require("async_hooks").AsyncLocalStorage)();
process.on("unhandledRejection", (reason) => console.log(reason, storage.getStore()));
class Own extends Promise {}
const rejecters = [];
const later = (reason, Kind = Promise) => new Kind((_, reject) => rejecters.push(() => reject(reason)));
later("by itself");
(async () => later("through a promise"))();
(async () => later("through a subclass", Own))();
(async () => ({ then: (ok, fail) => later("through a thenable").then(ok, fail) }))();
(async () => {
  await null;
  await null;
  storage.enterWith("entered");
})();
setImmediate(() => rejecters.forEach((reject) => reject()));
