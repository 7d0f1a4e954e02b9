import { ready } from './helpers/slow.mjs';
import './helpers/live.mjs';
console.log('main', ready);
process.nextTick(() => console.log('tick'));
queueMicrotask(() => console.log('job'));
