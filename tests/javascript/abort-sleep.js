const { setTimeout: sleep, setInterval: every, setImmediate: soon } = require('node:timers/promises');
(async () => {
  const ac = new AbortController();
  ac.signal.onabort = (e) => console.log('onabort', e.type);
  setImmediate(() => ac.abort());
  try { await sleep(60000, 'x', { signal: ac.signal }); } catch (e) { console.log(e.name, e.code, e.message, e.cause.name); }
  console.log(ac.signal.reason instanceof DOMException, ac.signal.reason.message, ac.signal.reason.code);
  console.log(await soon('soon'), await sleep(1, 'slept'));
  let n = 0;
  for await (const v of every(1, 'beat')) { console.log(v); if (++n === 2) break; }
  try { await sleep(60000, 0, { signal: AbortSignal.timeout(2) }); } catch (e) { console.log(e.cause.name, e.cause.message); }
  try { AbortSignal.abort('why').throwIfAborted(); } catch (e) { console.log(e); }
})();
