const { AsyncLocalStorage, AsyncResource } = require("async_hooks");
const emitter = new (require("events"))();
const storage = new AsyncLocalStorage();
const say = (what) => console.log(what, storage.getStore());
class Job extends AsyncResource { constructor() { super("Job"); } }
const job = storage.run("listener", () => {
  emitter.on("event", () => say("plain")).on("event", AsyncResource.bind(() => say("bound")));
  return new Job();
});
storage.run("emitter", () => {
  emitter.emit("event");
  job.runInAsyncScope(() => setImmediate(say, "in the job's scope"));
  Promise.reject(new Error("lost"));
});
process.on("unhandledRejection", () => say("rejection"));
