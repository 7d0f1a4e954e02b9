process.on('exit', (c) => { console.log('exit', c); Promise.resolve().then(() => console.log('job in exit')); setTimeout(() => console.log('never')); });
process.once('beforeExit', (c) => { console.log('beforeExit', c); setImmediate(() => console.log('more work')); });
process.on('uncaughtException', (e, origin) => console.log('caught', e.message, origin));
process.on('unhandledRejection', (r, p) => { console.log('unhandled', r, p); setImmediate(() => p.catch(() => {})); });
process.on('rejectionHandled', () => console.log('handled late'));
Promise.reject(42);
process.nextTick(() => { throw new Error('in tick'); });
