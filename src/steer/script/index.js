// Starts the parts of the script, in each process and each worker.
"use strict";

const { hideScript } = require("./hidden.js");
const { isConnected, settings } = require("./notes.js");

hideScript(__filename);

const { isPackageManager, watchProcess } = require("./process.js");

if (isConnected && !isPackageManager) {
  watchProcess();
  require("./resources.js").watchResources(require("./adapters/node-test.js"));
  require("./adapters/index.js")();
  const inEachRealm = require("./realms.js");
  if (settings.seed !== null) inEachRealm(require("./chance.js"));
  if (settings.hasDate) inEachRealm(require("./date.js"));
  if (settings.tracing) require("./tracing/index.js")();
  if (settings.explains) require("./listeners.js")();
}

for (const file of Object.keys(require.cache)) {
  if (file.startsWith(__dirname)) Object.defineProperty(require.cache, file, { enumerable: false });
}
