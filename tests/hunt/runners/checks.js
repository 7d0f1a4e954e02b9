// One racy test among 500 that pass whatever the timing.
const assert = require("assert");
const fs = require("fs");

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const sound = [
  async () => assert((await fs.promises.readFile(__filename)).length > 0),
  async () => assert.deepEqual(await Promise.all([sleep(5).then(() => 1), 2]), [1, 2]),
  async () => assert((await fs.promises.stat(__dirname)).isDirectory()),
  async () => assert.equal(await new Promise((resolve) => setImmediate(resolve, 3)), 3),
];

async function racy() {
  let isLoaded = false;
  fs.stat(__filename, () => (isLoaded = true));
  await sleep(25);
  assert(isLoaded, "the file was not loaded");
}

module.exports = Array.from({ length: 501 }, (_, number) =>
  number === 317 ? ["loads in time", racy] : [`check ${number}`, sound[number % sound.length]],
);
