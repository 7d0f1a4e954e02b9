# Calls of one `async fn` that wait at the same `await` keep their own variables, and their turns.
let order = []
async fn worker(name, rounds, source) {
  let sum = 0
  let note = fn() { push(order, name + sum) }
  for i in 0..rounds {
    sum += await source(i)
    note()
  }
  return sum
}
async fn crowded(name) {
  let a = 1; let b = 2; let c = 3; let d = 4; let e = 5; let f = 6; let g = 7
  for i in 0..3 { a += await (b + c + d + e + f + g); push(order, name + a) }
  return a
}
let ready = resolve(10)
let workers = [
  worker("a", 6, fn(i) { return i }),
  worker("b", 4, fn(i) { return ready }),
  crowded("c"),
  crowded("d"),
  worker("e", 3, fn(i) { return i == 1 ? nextImmediate().then { return 5 } : 1 }),
  worker("f", 3, fn(i) { return i == 2 ? reject("no") : 2 }).catch as reason { return reason },
  worker("g", 9, fn(i) { if i == 7 { tick { push(order, "tick") }; then { push(order, "job") } }; return 1 }),
]
all(workers).then as sums { log sums, join(order, " ") }
