# Where a statement ends, and where it runs on.
log 1; log 2; log 3 # a comment
log
log "# not a comment", 'single "quotes"'
let sum = 1 +
  2 *
  3
let later =
  "next line"
log sum,
  later
log [
  1,
  2,
], max(
  1,
  2
)
let record = {
  first: 1,
  second: fn() {
    let a = 1
    return a
  },
}
log record, record
  .first
if false { log "no" } else { log "else" }
try { throw 1 } catch { log "catch" } finally { log "finally" }
fn bare() {
  return
  log "unreached"
}
log bare()
let total = 5
-1
log total
