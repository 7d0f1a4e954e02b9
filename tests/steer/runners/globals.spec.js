/* global it */
for (const [name, check] of Object.entries(require("./checks.js"))) it(name, check);
