setTimeout(() => console.log("one"), 1);
let beats = 0;
const beat = setInterval(() => {
  console.log("beat");
  if (++beats === 2) clearInterval(beat);
}, 2);
setImmediate(() => process.nextTick(() => console.log("tick")));
