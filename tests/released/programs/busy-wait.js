setTimeout(() => console.log("timer"), 4);
setImmediate(() => console.log("immediate"));
const end = Date.now() + 2;
while (Date.now() < end);
