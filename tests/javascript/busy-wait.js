const t0 = Date.now();
setTimeout(() => console.log('late?', Date.now() - t0 >= 30), 5);
while (new Date() - t0 < 30);
console.log(new Date(0), new Date(2020, 1, 3).getDay(), new Date('2020-01-02T03:04:05Z').toJSON(), new Date(NaN), Date.length);
class Stamp extends Date {}
console.log(new Stamp(5) instanceof Date, typeof Date(), typeof performance.now());
