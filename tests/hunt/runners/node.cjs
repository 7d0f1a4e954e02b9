const { beforeEach, describe, test } = require("node:test");
const { isInTime, isSound } = require("./races.cjs");

describe("with a hook", () => {
  beforeEach(() => isInTime(10));
  test("starts", () => {});
});
describe("at once", { concurrency: true }, () => {
  test("loads", () => isInTime(20));
  test("is sound", isSound);
});
test("is to do", { todo: true }, () => isInTime(30));
test("is skipped", { skip: true }, () => isInTime(30));
