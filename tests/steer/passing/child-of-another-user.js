// A child that drops its rights cannot load the library, and must not complain of that. Only root can start one.
const assert = require("assert");
const { spawnSync } = require("child_process");

const uid = process.getuid() || 65534;
const script = `import os; os.setuid(${uid}); os.execv("/bin/true", ["true"])`;
for (const child of [spawnSync("/bin/true", { uid }), spawnSync("python3", ["-c", script])]) {
  assert.deepStrictEqual([child.status, `${child.stderr}`], [0, ""]);
}
console.log("ok");
