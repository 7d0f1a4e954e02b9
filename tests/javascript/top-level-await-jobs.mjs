let job = 0;
(function count() { if (++job < 20) queueMicrotask(count); })();
process.nextTick(() => console.log('tick'));
await 1; console.log(job);
await (async () => Promise.resolve())(); console.log(job);
for await (const v of [1]) console.log(job, v);
await new Promise(setImmediate); console.log('done', job);
