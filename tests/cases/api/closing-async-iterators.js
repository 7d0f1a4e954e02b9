// How many promise jobs it takes to leave `for await`, `yield*` and `Array.fromAsync`.
let jobs = 0;
const count = () => ++jobs < 400 && Promise.resolve().then(count);
count();
const log = (what) => console.log(what, jobs);
async function* numbers() {
  try { yield 1; yield 2; } finally { log("closed"); }
}
function* plain() {
  try { yield Promise.reject("item"); } finally { log("plain closed"); }
}
(async () => {
  for (const source of [numbers, () => [1, 2], plain]) {
    try { for await (const _ of source()) throw "body"; } catch (error) { log(error); }
    try { for await (const _ of source()) break; log("left"); } catch (error) { log(error); }
    if (!Array.fromAsync) continue;
    await Array.fromAsync(source()).then(() => log("collected"), log);
    await Array.fromAsync(source(), () => { throw "map"; }).catch(log);
  }
  const queued = numbers();
  await Promise.all(["next", "return", "next", "next"].map((name) => queued[name](0).then(() => log(name))));
})();
