const original = {
  list: [1, , 3], date: new Date(0), pattern: /a/g, map: new Map([[1, new Set([2n])]]),
  bytes: Uint16Array.of(1, 2), boxed: Object("s"), point: new (class Point { x = 1; })(),
};
original.self = original;
const copy = structuredClone(original);
console.log(copy, copy.map === original.map, copy.self === copy);
const error = structuredClone(new RangeError("far", { cause: 1 }));
console.log(error instanceof RangeError, error.message, error.cause);
const buffer = new ArrayBuffer(4);
console.log(structuredClone(buffer, { transfer: [buffer] }).byteLength, buffer.byteLength);
for (const value of [() => {}, Symbol("s"), { inner: Promise.resolve() }]) {
  try { structuredClone(value); } catch (error) { console.log(error.name, error.message); }
}
