const start = Date.now();
setTimeout(() => console.log("five", Date.now() - start, performance.now()), 5);
setTimeout(() => console.log("one", Date.now() - start), 1);
setImmediate(() => console.log("immediate", performance.now()));
