# Each round has its own loop variable and its own `let`s.
fn results(getters) {
  let values = []
  for get in getters { push(values, get()) }
  return values
}

let getters = []
for i in 0..3 { push(getters, fn() { return i }) }
for item in ["a", "b"] { push(getters, fn() { return item }) }
log results(getters)

getters = []
let shared = 0
while shared < 3 {
  let own = shared
  push(getters, fn() { own += 10; return [shared, own] })
  shared += 1
}
log results(getters), results(getters)

fn leavingEarly() {
  let getters = []
  for i in 0..5 {
    let own = i
    fn get() { return own }
    push(getters, get)
    if i == 1 { continue }
    if i == 3 { break }
    try { if i == 2 { throw nil }; own += 100 } catch { own += 200 }
  }
  return getters
}
log results(leavingEarly())

for i in 0..2 {
  for j in 0..2 { tick { log "tick", i, j } }
  then { log "then", i }
  timeout 1 { log "timeout", i }
}
