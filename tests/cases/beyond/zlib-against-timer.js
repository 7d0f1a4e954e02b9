const zlib = require("zlib");
zlib.gzip("some text", (error, packed) => {
  console.log("packed");
  zlib.gunzip(packed, (error, text) => console.log(`${text}`));
});
setTimeout(() => console.log("timeout"), 2);
