const { exec } = require("child_process");
exec("echo one", (error, output) => console.log(output.trim()));
exec("echo two", (error, output) => console.log(output.trim()));
console.log("started both");
