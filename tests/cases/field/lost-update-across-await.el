# Two read-modify-write sequences that await in the middle interleave, and one update is lost.
let shelf = 10

async fn count() { return shelf }
async fn store(amount) { shelf = amount }

async fn take(who, amount) {
  let before = await count()
  let after = before - amount
  await store(after)
  log who, "saw", before, "and left", after
}

async fn shop() {
  let first = take("red", 3)
  let second = take("blue", 4)
  await first
  await second
  log "overlapping:", await count()
  await take("green", 1)
  await take("gold", 1)
  log "in turn:", await count()
}

shop()
