const live = require('./helpers/live.mjs');
console.log(live.default, live.value, require('./helpers/data.json'));

try { require('./helpers/none'); } catch (e) { console.log(e.code, e.message.split('\n')[0]); }
