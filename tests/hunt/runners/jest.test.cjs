/* global beforeEach, describe, jest, test */
const { isInTime, isSound } = require("./races.cjs");

jest.retryTimes(2);
describe("with a hook", () => {
  beforeEach(() => isInTime(10));
  test("starts", () => {});
});
describe("at once", () => {
  test.concurrent("loads", () => isInTime(20));
  test.concurrent("is sound", isSound);
});
test.todo("is to do");
