const { test } = require("node:test");

for (const [name, check] of require("./checks.js")) test(name, check);
