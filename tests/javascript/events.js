const EventEmitter = require("events");
const { inherits } = require("util");
const say = (label) => (...values) => console.log(label, ...values);

const emitter = new EventEmitter();
console.log(emitter);
const named = function named() { console.log("named", this === emitter); };
emitter.on("removeListener", (name, listener) => console.log("removed", name, listener === named));
emitter.on("newListener", (name) => console.log("adding", name, emitter.listenerCount(name)));
emitter.once("a", named).on("a", say("second")).prependListener("a", say("first"));
console.log(emitter.listeners("a")[1] === named, emitter.rawListeners("a")[1].listener === named);
console.log(emitter.emit("a", 1, 2), emitter.emit("a"), emitter.emit("none"), emitter.eventNames());
emitter.on("b", () => emitter.off("b", named)).on("b", named).emit("b");
emitter.removeAllListeners();
console.log(emitter.eventNames());

emitter.on(EventEmitter.errorMonitor, (error) => console.log("monitor", String(error)));
for (const value of [new Error("thrown"), "text"]) {
  try { emitter.emit("error", value); } catch (error) { console.log(error.code, error.message); }
}

function Old() { EventEmitter.call(this); }
inherits(Old, EventEmitter);
new Old().on("x", say("old style")).emit("x");
Object.create(EventEmitter.prototype).once("x", say("no constructor")).emit("x");
Object.assign({}, EventEmitter.prototype).on("x", say("mixed in")).emit("x");

process.on("warning", (warning) => console.log(warning.name, warning.message));
new EventEmitter().setMaxListeners(1).on("x", named).on("x", named).on("x", named);
