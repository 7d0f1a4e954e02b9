// Long arrays, changed at both ends in a fixed but irregular pattern.
let state = 1;
const random = (limit) => (state = (state * 48271) % 2147483647) % limit;
let sum = 0;
const mix = (item) => (sum = (sum * 31 + (item ? item.n : 7)) % 1000003);
for (let round = 0; round < 6; round++) {
  const list = Array.from({ length: 300 * round }, (_, n) => ({ n }));
  for (let n = 0; n < 5000; n++) {
    const choice = random(1000);
    if (choice < 300) mix(list.shift());
    else if (choice < 500) mix({ n: list.unshift({ n }) });
    else if (choice < 550) list.unshift({ n }, { n: n + 1 }, { n: n + 2 });
    else if (choice < 800) list.push({ n });
    else if (choice < 880) list.splice(0, random(4)).forEach(mix);
    else if (choice < 900) list.splice(random(3), 1, { n }).forEach(mix);
    else if (choice < 998) mix(list.pop());
    else list.length >>= 1;
  }
  list.shift();
  if (round % 2) list[list.length + 5] = { n: 1 };
  list.shift();
  list.forEach(mix);
  console.log(list.length, sum);
}
const long = () => Array.from({ length: 1000 }, (_, n) => n);
for (const fix of [Object.freeze, Object.seal, Object.preventExtensions, (list) => Object.defineProperty(list, "length", { writable: false })]) {
  for (const change of [(list) => list.shift(), (list) => list.unshift(1), (list) => list.splice(0, 1)]) {
    const list = fix(long());
    try {
      change(list);
    } catch (error) {
      console.log(error.name, list.length);
    }
  }
}
class Own extends Array {}
console.log(Own.from(long()).splice(0, 1), long().splice(0, 2000).length, long().splice(0, -1), long().unshift());
const { shift, unshift, splice } = Array.prototype;
console.log(shift.call({ 0: "a", length: 1 }), [shift, unshift, splice].map(({ name, length }) => name + length));
