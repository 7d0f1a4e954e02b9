const { AsyncLocalStorage } = require("async_hooks");
const storage = new AsyncLocalStorage();
const say = (what) => console.log(what, storage.getStore());
for (const id of ["a", "b"]) {
  storage.run(id, async () => {
    process.nextTick(say, "tick");
    Promise.resolve().finally(() => say("finally"));
    await null;
    say("await");
    await { then: (resolve) => (say("thenable"), setImmediate(resolve)) };
    say("after immediate");
    storage.exit(() => queueMicrotask(() => say("exited")));
  });
}
say("outside");
