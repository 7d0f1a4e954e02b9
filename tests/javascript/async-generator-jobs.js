// How many jobs does each step of an async generator take?
let job = 0;
(function count() { if (++job < 60) queueMicrotask(count); })();
const log = (...v) => console.log(job, ...v);
async function* inner() { yield 'a'; return 'b'; }
async function* gen() {
  try { log('start'); yield 1; yield Promise.resolve(2); log(yield* inner()); yield* [3]; return Promise.resolve(4); } finally { log('finally'); }
}
const g = gen();
for (let i = 0; i < 6; i++) g.next().then(log);
const h = gen();
h.next().then(log); h.return('r').then(log); h.throw('t').catch(log);
gen().return(Promise.resolve('unstarted')).then(log);
