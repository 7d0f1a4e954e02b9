const { inspect } = require("util");
const range = (length, make = (at) => at) => Array.from({ length }, (_, at) => make(at));
const bare = (error) => Object.assign(error, { stack: `${error.name}: ${error.message}` });
class Point { x = 1; y = 2; }
class Stack extends Array {}
class Registry extends Map {}
class TimeoutError extends Error {}

console.log(-0, 1n, Symbol("s"), null, undefined, [-0, NaN, "a"], {}, []);
console.log(["it's", `"it's"`, "`\"'", "a\nb\t\\\x01\x7f", "\ud800", "😀"]);
console.log({ "a-b": 1, 2: 2, $: 3, _a: 4, [Symbol("key")]: 5, ["__proto__"]: 6 });
console.log({ a: { b: { c: { d: 1 }, e: [1], f: new Point(), g: {}, h: new Map([[1, 2]]) } } });
console.log(inspect({ a: { b: { c: { d: { e: 1 } } } } }, { depth: null }), inspect([[1]], false, 0));
console.log(range(7), range(30), range(120), range(26, (at) => "x".repeat(at % 7)), range(8, (id) => ({ id })));
console.log(range(10, (at) => "漢".repeat(at % 3)), range(9, (at) => at / 7));
console.log({ text: "a long line of text\n".repeat(5), other: "y".repeat(90) });
console.log([1, , , 4, ,], new Array(5), Object.assign([1], { extra: true }), Stack.from([1, 2]));
console.log(new Point(), Point, Stack, class {}, function named() {}, () => {}, async function* both() {});
console.log(Object.assign(function f() {}, { a: 1 }), Object.create(null), Object.create(Object.create(null)));
console.log({ get a() { return 1; }, set b(_) {}, get c() { return 1; }, set c(_) {} });
console.log(new Map([["a", { b: 1 }], [[1], new Set([1, "2"])]]), new Set(), new Registry([[1, 2]]));
console.log(new WeakMap(), new WeakSet(), new Uint8Array(3), new Float64Array([0.5]), new BigInt64Array(0));
console.log(new Uint8Array([1, 255]).buffer, new DataView(new ArrayBuffer(1)), { data: Buffer.from("hi") });
console.log(Object(1), Object("ab"), Object(false), Object(2n), Object(Symbol("s")));
console.log(new Date(0), new Date(NaN), /a\/b/gi);
console.log(bare(new Error("plain")), [bare(new TimeoutError("late"))]);
console.log(bare(Object.assign(new TypeError("outer", { cause: bare(new Error("inner")) }), { code: "E" })));
console.log(bare(new AggregateError([1, 2], "all")));
console.log({ error: Object.assign(new Error("x"), { stack: "Error: x\n    at f (file:1:2)", code: 1 }) });
const rejected = Promise.reject(3);
rejected.catch(() => {});
console.log(Promise.resolve({ a: 1 }), new Promise(() => {}), rejected);
const cycle = { list: [] };
cycle.self = cycle;
cycle.list.push(cycle.list, cycle);
console.log(cycle);
console.log({ a: { [inspect.custom]: (depth) => `depth ${depth}` }, b: { [inspect.custom]: () => ({ c: 1 }) } });
console.log(new Proxy({ a: 1 }, { get() { throw new Error("trap"); } }));
console.log((function () { return arguments; })(1), (function* () {})(), Math, { [Symbol.toStringTag]: "T" });
console.log(inspect(range(5), { maxArrayLength: 2 }), inspect("abcdef", { maxStringLength: 2 }));
console.log(inspect({ b: 1, a: [2] }, { sorted: true, compact: false }), inspect(range(9), { breakLength: Infinity }));
console.log(inspect(1234567.1234, { numericSeparator: true }), inspect({ a: [1] }, { compact: true }));
