// Each round of a `for` has its own variables, also one that ends by `continue`.
const later = (...values) => setImmediate(() => console.log(...values.map((value) => value())));
for (let i = 0; i < 3; i++) {
  later(() => i);
  if (i < 2) continue;
  else console.log('last');
}
first: for (let i = 0, j = 9; i < 2; i++, j--) {
  for (const item of [1, 2]) {
    later(() => i, () => j, () => item);
    try { continue first } finally { console.log('finally', i) }
  }
}
for (let i = 0; later(() => i), i++ < 2;) continue
const rounds = async () => {
  for (let i = 0; i < 2; i++) switch (await i) {
    case 0: later(() => i); continue;
    default: while (true) { later(() => -i); break }
  }
};
rounds();
console.log(String(rounds));
