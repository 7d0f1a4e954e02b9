const fs = require("fs");
const folder = fs.mkdtempSync(require("path").join(require("os").tmpdir(), "case-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
fs.mkdir(`${folder}/new`, () => {});
fs.stat(`${folder}/new`, (error) => console.log(error?.code ?? "there"));
