let jobs = 0;
(function count() {
  if (jobs++ < 40) Promise.resolve().then(count);
})();
const at = (label) => console.log(label, jobs);
const time = async (label, make) => {
  try {
    await make();
  } finally {
    at(label);
  }
};
time("value", () => 1);
time("promise", () => Promise.resolve());
time("rejection", () => Promise.reject(1)).catch(() => {});
time("thenable", () => ({ then: (resolve) => resolve() }));
time("async call", async () => {});
(async () => {
  for await (const item of [1, Promise.resolve()]) at("item");
  at("items");
})();
async function* generate() {
  yield 1;
  yield Promise.resolve();
  await Promise.resolve();
  return Promise.resolve();
}
(async () => {
  for await (const item of generate()) at("yielded");
  at("generated");
})();
Promise.resolve().finally(() => Promise.resolve()).then(() => at("finally"));
Promise.all([(async () => {})()]).then(() => at("all"));
const own = (async () => {})();
console.log(Promise.resolve(own) === own, own.constructor === Promise, own);
