setImmediate(() => console.log("unreferenced")).unref();
setTimeout(() => console.log("timer"), 3);
