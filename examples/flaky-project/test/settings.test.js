const assert = require("node:assert");
const { test } = require("node:test");
const { Settings } = require("../src/settings.js");

test("a change outlasts the defaults", async () => {
  const settings = new Settings();
  await Promise.all([settings.load(`${__dirname}/defaults.json`), settings.change({ volume: 2 })]);
  assert.equal(settings.values.volume, 2, `expected 2, got ${settings.values.volume}`);
});

test("the defaults are loaded", async () => {
  const settings = new Settings();
  await settings.load(`${__dirname}/defaults.json`);
  assert.equal(settings.values.volume, 1);
});

test("the later of two changes stays", async () => {
  const settings = new Settings();
  await Promise.all([settings.change({ volume: 2 }), settings.change({ volume: 3 })]);
  assert.equal(settings.values.volume, 3);
});
