let job = 0;
(function count() { if (++job < 20) queueMicrotask(count); })();
const log = (...v) => console.log(job, ...v);
Promise.all([1, Promise.resolve(2)]).then(log);
Promise.all([]).then(log);
Promise.race([new Promise(() => {}), 'race']).then(log);
Promise.allSettled([Promise.reject('no'), 1]).then(log);
Promise.any([Promise.reject(1), Promise.reject(2)]).catch((e) => log(e.name, e.message, e.errors));
Promise.any([]).catch((e) => log(e.message));
