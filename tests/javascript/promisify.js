const util = require('util');
const half = (n, cb) => setImmediate(() => (n % 2 ? cb(new RangeError(`${n} is odd`)) : cb(null, n / 2)));
util.promisify(half)(6).then(util.promisify(half)).catch((e) => console.log(`${e}`))
  .then(() => util.promisify(setTimeout)(1, 'v')).then(console.log)
  .then(() => util.callbackify(async () => 7)(console.log));
console.log(util.format('%s:%d %j %o', 'a', '4', { a: 1 }, 'x'), util.inspect({ a: { b: { c: { d: 1 } } } }));
