require("zlib").gzip("some text", () => console.log("packed"));
setTimeout(() => console.log("timeout"), 5);
