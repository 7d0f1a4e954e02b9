# `+=` on a shared variable, and `await` straight on a call, each have a fast path with exceptions.
let total = 0
fn add(n) { total += n; total += 1; total -= 2; return total }
log add(5), add(0 / 0)
total = "a"
try { add("b") } catch as error { log total, error.message }
fn counter(start) { return fn(n) { start += n; start += 1; return start } }
log counter(1)(2), counter("x")(2)

async fn plain() { return 1 }
async fn thenable() { return {then: fn(resolve) { resolve(2) }} }
async fn promised() { return resolve(3) }
async fn slow() { await nil; return 4 }
async fn each() {
  log await plain()
  log await thenable()
  log await promised()
  log await slow()
  let other = resolve(5)
  plain()
  log await other
}
each()
async fn clock() { for i in 0..14 { await nil; log "job", i } }
clock()
