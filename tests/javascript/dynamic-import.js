import('./helpers/live.mjs').then((m) => { console.log(m); return import('node:path'); })
  .then((path) => { console.log(path.join('a', '..', 'b')); return import('./helpers/none.mjs'); })
  .catch((e) => console.log(e.code));
console.log('sync');
