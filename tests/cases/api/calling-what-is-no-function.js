// The error names what was called, whatever the arguments are.
const [object, number] = [{ inner: {} }, 1];
const attempts = [
  () => object.inner.missing(),
  () => object.missing("text"),
  () => object.missing(number),
  () => object.missing(() => {}),
  () => object?.missing({ a: 1 }),
  () => console.log(object.missing()),
  () => number(),
  () => new number(),
  () => new object.missing(number),
];
for (const attempt of attempts) {
  try {
    attempt();
  } catch (error) {
    console.log(error.message);
  }
}
console.log(String(Array.prototype.map), String(Array.prototype.sort), typeof Intl, require.resolve("fs"));
const item = (name) => ({ toString: () => (console.log(name), name) });
["b", "a", "c"].map(item).sort();
