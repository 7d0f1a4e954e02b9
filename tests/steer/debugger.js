// Keeps a steered Node at a breakpoint for a while. That prints how long it has seemed.
const { spawn } = require("child_process");
const { once } = require("events");

const script = "const start = Date.now(); debugger; console.log(String(Date.now() - start))";
const words = ["steer", "--", process.execPath, "--inspect-brk=127.0.0.1:0", "-e", script];
const child = spawn(process.argv[2], words, { stdio: ["ignore", "inherit", "pipe"] });

once(child.stderr, "data").then(async (said) => {
  const socket = new WebSocket(`${said}`.match(/ws:\S+/)[0]);
  const send = (method) => socket.send(JSON.stringify({ id: 1, method }));
  await once(socket, "open");
  socket.onmessage = ({ data }) => JSON.parse(data).method === "Debugger.paused" && setTimeout(send, 200, "Debugger.resume");
  child.stderr.on("data", (text) => `${text}`.includes("disconnect") && socket.close());
  ["Debugger.enable", "Runtime.runIfWaitingForDebugger"].forEach(send);
});
