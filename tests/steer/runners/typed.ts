import { test } from "node:test";

const checks: Record<string, () => Promise<void>> = require("./checks.js");
for (const [name, check] of Object.entries(checks)) test(name, check);
