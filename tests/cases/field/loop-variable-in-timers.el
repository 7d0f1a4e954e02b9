# Timers set in a var loop all see the final value, unless it is captured by an IIFE or passed as an extra argument.
fn wrap(copy) { timeout 10 { log "wrapped", copy } }

let seat = 0
while seat < 3 {
  timeout 10 { log "shared", seat }
  wrap(seat)
  let row = seat
  let col = seat * 2
  timeout 10 { log "passed", row, col }
  seat += 1
}
log "loop over", seat
