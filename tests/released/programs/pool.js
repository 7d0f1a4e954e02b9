const crypto = require("crypto");
crypto.pbkdf2("a", "b", 1000, 8, "sha256", (error, key) => console.log(key.toString("hex")));
crypto.randomBytes(4, (error, bytes) => console.log(bytes.toString("hex")));
setTimeout(() => console.log("timer"), 1);
