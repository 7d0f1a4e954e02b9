const assert = require("node:assert");
const fs = require("node:fs/promises");
const { afterEach, test } = require("node:test");
const { Cache } = require("../src/cache.js");

const file = `${__dirname}/cache.json`;
afterEach(() => fs.rm(file, { force: true }));

test("an entry is stored", async () => {
  const cache = new Cache(file);
  await cache.set("volume", 1);
  assert.deepEqual(await cache.stored(), { volume: 1 });
});

test("the newer save wins", async () => {
  const cache = new Cache(file);
  const older = cache.set("volume", 1);
  await fs.readFile(`${__dirname}/defaults.json`);
  await Promise.all([older, cache.set("volume", 2)]);
  const { volume } = await cache.stored();
  assert.equal(volume, 2, `expected 2, got ${volume}`);
});
