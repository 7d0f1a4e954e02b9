const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const ticks = (count, n = 1) => n <= count && process.nextTick(() => (console.log("tick", n), ticks(count, n + 1)));
const { Duplex, Writable } = require("stream");
function Old() { Duplex.call(this, { allowHalfOpen: false }); }
require("util").inherits(Old, Duplex);
Old.prototype._read = function () { this.push(null); };
const stream = new Old();
console.log(stream instanceof Writable);
watch(stream, "stream", "end finish close");
stream.resume();
ticks(6);
