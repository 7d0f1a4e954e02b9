const { AsyncLocalStorage } = require("async_hooks");
const { Readable } = require("stream");
const storage = new AsyncLocalStorage();
const say = (what) => console.log(what, storage.getStore());
async function* items() { yield 1; say("generator"); yield 2; }
storage.run("request", () => {
  Readable.from(items()).on("data", say).map((n) => say("map") ?? n).toArray().then(() => {
    require("fs").createReadStream(__filename).on("close", () => say("close")).resume();
  });
});
