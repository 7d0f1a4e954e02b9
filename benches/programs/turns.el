# 500,000 turns of the loop, with one immediate in each.
let left = 500_000
fn step() {
  left -= 1
  if left > 0 { immediate { step() } } else { log "done" }
}
immediate { step() }
