const EventEmitter = require('events');
class Job extends EventEmitter { constructor() { super(); this.emit('early'); process.nextTick(() => this.emit('ready', 1)); } }
const job = new Job();
job.on('early', () => console.log('never')).once('ready', function (n) { console.log('ready', n, this === job); });
job.prependListener('ready', async () => { console.log('first'); await null; console.log('resumed'); });
try { job.emit('error', new Error('boom')); } catch (e) { console.log(e.message); }
try { job.emit('error', 'text'); } catch (e) { console.log(e.code, e.message); }
console.log(job.eventNames(), job.listenerCount('ready'));
function Old() { EventEmitter.call(this); }
require('util').inherits(Old, EventEmitter);
const old = new Old();
(async () => { for await (const [v] of EventEmitter.on(old, 'v')) { console.log('got', v); if (v === 2) break; } })();
setImmediate(() => { old.emit('v', 1); old.emit('v', 2); console.log('emitted'); });
