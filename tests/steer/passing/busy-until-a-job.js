// `node --test` gives its children a port for the inspector, which is no debugger. A job takes effect while they spin.
const fs = require("fs");

if (process.argv[2]) {
  fs.mkdir("made", () => console.log("ok"));
  while (!fs.readdirSync(".").includes("made"));
} else {
  require("child_process").fork(__filename, ["child"], { execArgv: ["--inspect-port=0"] });
}
