// With no other thread to wake it, `Atomics.wait` blocks for its whole time, and a timer comes due meanwhile.
const cell = new Int32Array(new SharedArrayBuffer(4));
setTimeout(() => console.log("timer"), 5);
setImmediate(() => console.log("immediate"));
console.log(Atomics.wait(cell, 0, 1, 1000), Atomics.wait(cell, 0, 0, 20));
