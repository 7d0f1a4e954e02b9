const { fork } = require("child_process");
if (process.send) {
  process.on("message", (number) => process.send(number * 2, () => process.disconnect()));
} else {
  const child = fork(__filename, { execArgv: [] });
  child.on("message", (number) => console.log("got", number));
  child.on("exit", () => console.log("exit"));
  child.send(21, () => console.log("sent"));
}
