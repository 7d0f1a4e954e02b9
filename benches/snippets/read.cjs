const fs = require('fs');
console.log('start');
setTimeout(() => console.log('timeout'), 0);
setImmediate(() => console.log('immediate'));
process.nextTick(() => console.log('tick'));
Promise.resolve().then(() => console.log('then'));
fs.readFile(__filename, () => {
  setImmediate(() => console.log('after the read'));
});
console.log('end');
