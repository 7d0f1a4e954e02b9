// What the tests of every runner do. The lines of `isInTime` are what a hunt must name.
const assert = require("node:assert");
const fs = require("node:fs");

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function isInTime(ms) {
  let isLoaded = false;
  fs.stat(__filename, () => (isLoaded = true));
  await sleep(ms);
  assert(isLoaded, "the file was not loaded");
}

async function isSound() {
  await Promise.all([sleep(30), fs.promises.stat(__filename)]);
}

module.exports = { isInTime, isSound };
