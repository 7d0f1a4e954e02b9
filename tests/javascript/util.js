const { promisify, callbackify, isDeepStrictEqual, types } = require("util");

function add(a, b, callback) { callback(a < 0 ? "negative" : null, a + b); }
promisify(add)(1, 2).then(console.log);
promisify(add)(-1, 2).catch(console.log);
console.log(promisify(add).name, promisify(Object.assign(() => {}, { [promisify.custom]: add })) === add);
callbackify(async (value) => value)(7, console.log);
callbackify(() => Promise.reject(null))((error) => console.log(error.code, error.reason));
Promise.resolve().then(() => console.log("job 1")).then(() => console.log("job 2"));

const loop = () => { const value = {}; value.self = value; return value; };
const makers = [
  () => 0, () => -0, () => NaN, () => [1], () => ["1"], () => [, 1], () => [undefined, 1], () => ({}), loop,
  () => Object.create(null), () => new Date(1), () => new Date(2), () => /a/, () => /a/g, () => Object(1),
  () => new Set([{ a: 1 }, 2]), () => new Set([2, { a: 1 }]), () => new Set([1]), () => new Set([2]),
  () => new Map([[{}, 1]]), () => new Map([[{}, 2]]), () => new Error("a"), () => new Error("b"),
  () => Uint8Array.of(1), () => Buffer.of(1), () => Uint8Array.of(2).buffer, () => new ArrayBuffer(1),
  () => Promise.resolve(), async () => {}, () => async () => {},
];
const kinds = "Date RegExp Map Set NativeError Promise Uint8Array ArrayBuffer BoxedPrimitive AsyncFunction".split(" ");
for (const make of makers) {
  const row = makers.map((other) => (isDeepStrictEqual(make(), other()) ? "=" : ".")).join("");
  console.log(row, ...kinds.filter((kind) => types[`is${kind}`](make())));
}
