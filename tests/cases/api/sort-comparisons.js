// `sort` calls its comparator with the same pairs as V8, so even an inconsistent one gives Node's order.
let state = 7;
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const digest = (numbers) => numbers.reduce((sum, number) => (sum * 31 + Number(number ?? -1)) % 1000003, 0);
const shapes = {
  random: () => below(50),
  rising: (at) => at + below(3),
  falling: (at) => 1000 - at,
  runs: (at) => (at % 90) * 3 + below(2),
  blocks: (at) => ((at >> 6) % 2 ? at : 900 - at),
};
const comparators = { minus: (a, b) => a - b, greater: (a, b) => a > b, coin: () => below(3) - 1, less: (a, b) => (a < b ? -1 : 1) };
for (const length of [2, 3, 7, 8, 31, 64, 65, 400]) {
  for (const [shape, item] of Object.entries(shapes)) {
    const results = [];
    for (const compare of Object.values(comparators)) {
      for (const Kind of [Array, Int32Array]) {
        const pairs = [];
        const list = Kind.from({ length }, (_, at) => item(at)).sort((a, b) => (pairs.push(a, b), compare(a, b)));
        results.push(`${pairs.length / 2}:${digest(pairs)}:${digest([...list])}`);
      }
    }
    console.log(length, shape, digest(Buffer.from(results.join())));
  }
}
console.log([3, , undefined, 1, 2].sort((a, b) => (console.log(a, b), a - b)));
const unsorted = [3, 2, 1];
try {
  unsorted.sort((a) => { if (a === 1) throw new Error("stop"); return -1; });
} catch (error) {
  console.log(error.message, unsorted);
}
console.log(Array.prototype.sort.call({ 0: "b", 1: "a", length: 2 }, (a, b) => (a < b ? -1 : 1)));
