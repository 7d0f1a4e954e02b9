fn attempt(action) { try { log action() } catch as problem { log problem } }

log isEven(10), isOdd(10)
fn isEven(n) { return n == 0 || isOdd(n - 1) }
fn isOdd(n) { return n != 0 && isEven(n - 1) }

fn which() { return "outer" }
if true { log which(); fn which() { return "inner" } }
log which()

fn afterReturn() {
  return helper()
  fn helper() { return other() }
  fn other() { return "hoisted past return" }
}
log afterReturn()

attempt(fn() { return late })
attempt(fn() { late = 1 })
attempt(fn() { late += 1 })
attempt(fn() { late; return "a bare use is checked too" })
attempt(fn() { late = fn() { log "the value comes first" }() })
attempt(fn() { return class })
let late = "ready"
let class
attempt(fn() { return [late, class] })

fn local() {
  attempt(get)
  attempt(set)
  let value = 1
  attempt(get)
  attempt(set)
  fn get() { return value }
  fn set() { value = 2; return value }
}
local()

attempt(fn() { let own = fn() { return own }() })

# Every round starts uninitialised again.
for i in 0..2 {
  let get = fn() { return round }
  attempt(get)
  let round = i
  attempt(get)
}

fn neverInitialised() {
  return fn() { return skipped }
  let skipped = 1
}
attempt(neverInitialised())

tick { log declaredBelow }
let declaredBelow = "set before the tick"
