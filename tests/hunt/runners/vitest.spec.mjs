import { beforeEach, describe, test } from "vitest";
import { isInTime, isSound } from "./races.cjs";

describe("with a hook", () => {
  beforeEach(() => isInTime(10));
  test("starts", { retry: 2 }, () => {});
});
describe.concurrent("at once", () => {
  test("loads", () => isInTime(20));
  test("is sound", isSound);
});
test.todo("is to do");
