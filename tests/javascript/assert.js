const assert = require("assert");
const thrower = () => { throw Object.assign(new TypeError("bad"), { code: 1 }); };

for (const check of [
  () => assert(1), () => assert(0, "told"), () => assert.ok(), () => assert.fail(),
  () => assert.equal(1, "1"), () => assert.equal(1, 2), () => assert.strict.equal(1, "1"),
  () => assert.notEqual(1, 1), () => assert.strictEqual(1, 2, "told"), () => assert.strictEqual({}, {}),
  () => assert.strictEqual("hello world", "hello there"), () => assert.notStrictEqual(1, 1),
  () => assert.deepEqual({ a: [1] }, { a: ["1"] }), () => assert.deepEqual([1], [2]),
  () => assert.deepStrictEqual({ a: 1, b: 2 }, { a: 1, b: 3 }), () => assert.deepStrictEqual([1, 2, 3], [1, 3, 2]),
  () => assert.deepStrictEqual([1, 2], [1, 2, 3]), () => assert.notDeepEqual([1], [1]),
  () => assert.notDeepStrictEqual([1], [1]), () => assert.match("a", /b/), () => assert.doesNotMatch("a", /a/),
  () => assert.throws(thrower, TypeError), () => assert.throws(thrower, RangeError),
  () => assert.throws(thrower, /good/), () => assert.throws(thrower, { code: 1, message: /bad/ }),
  () => assert.throws(thrower, { code: 2 }), () => assert.throws(thrower, () => false),
  () => assert.throws(() => {}, TypeError), () => assert.doesNotThrow(thrower),
  () => assert.ifError(null), () => assert.ifError(new Error("x")), () => assert(false, new RangeError("own")),
]) {
  try {
    check();
    console.log("passes");
  } catch (error) {
    console.log(error.name, error.code, error.operator, error.generatedMessage, JSON.stringify(error.message));
  }
}

assert.rejects(async () => thrower(), TypeError).then(() => console.log("rejects"));
assert.rejects(Promise.resolve()).catch((error) => console.log(error.message));
assert.doesNotReject(Promise.resolve()).then(() => console.log("does not reject"));
(async () => { for (let job = 1; job <= 4; job++) console.log("job", await job); })();
