const os = require("os");
console.log(os.platform(), os.type(), [os.EOL], os.devNull, os.tmpdir() === (process.env.TMPDIR ?? "/tmp"));
console.log(os.freemem() > 0, os.freemem() <= os.totalmem(), os.loadavg().length, os.availableParallelism() >= 1);
console.log(Object.keys(os.cpus()[0]), Object.keys(os.userInfo()), os.hostname().length > 0);
