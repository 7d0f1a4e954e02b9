const live = require('./helpers/live.mjs');
console.log(live.default, live.value, require('./helpers/data.json'));

try { require('./helpers/none'); } catch (e) { console.log(e.code, e.message.split('\n')[0]); }
console.log(Object.keys(live));
import('./helpers/data.json').catch((error) => console.log(error.code));
