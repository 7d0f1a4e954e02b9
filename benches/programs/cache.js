// 2,000,000 look-ups of 20,000 keys by 200 clients. A hit renews the entry's expiry, and one in ten is dropped.
const nextImmediate = () => new Promise((resolve) => setImmediate(resolve));
const entries = new Map();
let loads = 0;

async function load(id) {
  loads += 1;
  await nextImmediate();
  return { id, score: id % 100 };
}

// The promise is what is kept, so look-ups of one key share one load.
function lookUp(id) {
  const key = "user:" + id;
  const entry = entries.get(key);
  if (entry) {
    entry.expiry.refresh();
    return entry.value;
  }
  const value = load(id);
  entries.set(key, { value, expiry: setTimeout(() => entries.delete(key), 60000) });
  return value;
}

function drop(key) {
  const entry = entries.get(key);
  if (entry) {
    clearTimeout(entry.expiry);
    entries.delete(key);
  }
}

async function client(seed) {
  let sum = 0;
  for (let i = 0; i < 10000; i++) {
    seed = (seed * 16807) % 2147483647;
    const user = await lookUp(seed % 20000);
    sum += user.score;
    if (i % 10 === 0) drop("user:" + user.id);
  }
  return sum;
}

const clients = [];
for (let i = 0; i < 200; i++) clients.push(client(i + 1));
Promise.all(clients).then((sums) => {
  for (const key of [...entries.keys()]) drop(key);
  console.log(loads, sums[199]);
});
