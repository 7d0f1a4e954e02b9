let job = 0;
(function count() { if (++job < 80) queueMicrotask(count); })();
const log = (...v) => console.log(job, ...v);
(async () => {
  for await (const v of [1, Promise.resolve(2), { then: (r) => r(3) }]) log(v);
  for await (const v of (async function* () { try { yield 4; yield 5; } finally { log('cleanup'); } })()) { log(v); break; }
  log('after break');
  for await (const v of [6, 7]) { log(v); break; }
  log('after sync break');
  try { for await (const v of [Promise.reject(8)]) log(v); } catch (e) { log('caught', e); }
  log(await (async () => { for await (const v of (async function* () { yield 9; })()) return v; })());
})();
