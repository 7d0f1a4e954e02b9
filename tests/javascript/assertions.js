const assert = require('assert');
for (const f of [() => assert.strictEqual(1, 2), () => assert.deepStrictEqual([1, 2], [1, 3]), () => assert.equal(1, 2), () => assert(false, 'mine'), () => assert.throws(() => {})])
  try { f(); } catch (e) { console.log(e.name, e.code, e.message); }
assert.rejects(Promise.reject(new TypeError('x')), TypeError).then(() => console.log('rejected as expected'));
assert.rejects(async () => {}).catch((e) => console.log(e.message));
