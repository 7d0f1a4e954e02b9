const { spawn } = require("child_process");
const child = spawn(process.execPath, ["-e", "console.log('hi')"]);
child.on("spawn", () => console.log("spawn"));
child.stdout.on("data", (chunk) => console.log("data", `${chunk}`.trim()));
child.on("exit", (code) => console.log("exit", code));
child.on("close", (code) => console.log("close", code));
