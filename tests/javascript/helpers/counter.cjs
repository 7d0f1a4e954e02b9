console.log('counter loads');
exports.count = 0;
exports.bump = () => ++exports.count;
process.nextTick(() => console.log('counter tick'));
