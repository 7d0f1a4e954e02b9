/* global it */
for (const [name, check] of require("./checks.js")) it(name, check);
