import test from "ava";
import { isInTime, isSound } from "./races.cjs";

test.beforeEach((t) => (t.title.endsWith("starts") ? isInTime(10) : undefined));
test.serial("starts", (t) => t.pass());
test("loads", (t) => isInTime(20).then(() => t.pass()));
test("is sound", (t) => isSound().then(() => t.pass()));
test.todo("is to do");
