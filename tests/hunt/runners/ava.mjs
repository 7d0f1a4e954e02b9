import test from "ava";
import { isInTime, isSound } from "./races.cjs";

test.beforeEach((t) => (t.title.endsWith("starts") ? isInTime(10) : undefined));
test.serial("starts", (t) => t.pass());
test("is sound", (t) => t.notThrowsAsync(isSound));
test("loads", (t) => t.notThrowsAsync(isInTime(20)));
test.todo("is to do");
