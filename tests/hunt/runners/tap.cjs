const { test } = require("tap");
const { isInTime, isSound } = require("./races.cjs");

test("is sound", isSound);
test("loads", () => isInTime(20));
test("is to do", { todo: true }, () => isInTime(30));
