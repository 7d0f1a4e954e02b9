const { EventEmitter, on, once } = require("events");

const emitter = new EventEmitter();
const controller = new AbortController();
const { signal } = controller;
const report = (label, promise) =>
  promise.then((value) => console.log(label, value), (error) => console.log(label, error.name, error.message));
const drain = async (label, events) => { for await (const values of events) console.log(label, values); };

report("once", once(emitter, "data"));
report("once, failed", once(emitter, "never"));
report("once, aborted", once(new EventEmitter(), "never", { signal }));
report("once, aborted before", once(emitter, "never", { signal: AbortSignal.abort() }));
report("once, target", once(signal, "abort").then(([event]) => event.type));
report("on, closed", drain("closing", on(emitter, "data", { close: ["end"] })));
report("on, failed", drain("failing", on(emitter, "data")));
report("on, aborted", drain("aborting", on(new EventEmitter(), "data", { signal })));
emitter.emit("data", 1);
emitter.emit("data", 2, 3);
emitter.emit("end");
emitter.emit("error", new Error("broken"));
controller.abort();
console.log(emitter.eventNames());

const capturing = new EventEmitter({ captureRejections: true });
capturing.on("job", async () => { throw new Error("captured"); });
capturing.on("error", (error) => console.log(error.message)).emit("job");

(async () => { for (let job = 1; job <= 8; job++) console.log("job", await job); })();
