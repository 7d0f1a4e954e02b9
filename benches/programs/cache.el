# 2,000,000 look-ups of 20,000 keys by 200 clients. A hit renews the entry's expiry, and one in ten is dropped.
let entries = newMap()
let loads = 0

async fn load(id) {
  loads += 1
  await nextImmediate()
  return {id: id, score: id % 100}
}

# The promise is what is kept, so look-ups of one key share one load.
fn lookUp(id) {
  let key = "user:" + id
  let entry = entries[key]
  if entry {
    refresh entry.expiry
    return entry.value
  }
  let value = load(id)
  entries[key] = {value: value, expiry: timeout 60_000 { delete(entries, key) }}
  return value
}

fn drop(key) {
  let entry = entries[key]
  if entry {
    cancel entry.expiry
    delete(entries, key)
  }
}

async fn client(seed) {
  let sum = 0
  for i in 0..10_000 {
    seed = seed * 16807 % 2147483647
    let user = await lookUp(seed % 20_000)
    sum += user.score
    if i % 10 == 0 { drop("user:" + user.id) }
  }
  return sum
}

let clients = []
for i in 0..200 { push(clients, client(i + 1)) }
all(clients).then as sums {
  for key in keys(entries) { drop(key) }
  log loads, sums[199]
}
