/* global beforeEach, describe, it */
const { isInTime, isSound } = require("./races.cjs");

describe("with a hook", () => {
  beforeEach(() => isInTime(10));
  it("starts", () => {});
});
it("is sound", isSound);
it("is retried", function () {
  this.retries(2);
  return isInTime(30);
});
it("is to do");
