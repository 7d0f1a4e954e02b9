Promise.resolve().then(() => { console.log(0); return Promise.resolve(4); }).then(console.log);
Promise.resolve().then(() => console.log(1)).then(() => console.log(2)).then(() => console.log(3)).then(() => console.log(5));
(async () => console.log(await { then(r) { console.log('then called'); r('thenable'); } }))();
Promise.resolve(1).then(2).then(Promise.resolve(3)).finally(() => 9).then(console.log);
const p = Promise.resolve().then(() => p);
p.catch((e) => console.log(e.message));
console.log(p, Promise.resolve([1]));
