const test = require("tape");
const { isInTime } = require("./races.cjs");

test("is broken", async (t) => t.fail("it always fails"));
test("loads", (t) => isInTime(20).then(t.pass, (error) => t.fail(error.message)));
