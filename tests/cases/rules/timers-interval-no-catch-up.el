# Missed periods are dropped: a late interval runs once per timers phase.
let count = 0
let beat = interval 10 {
  count += 1
  log "interval", count
  immediate { log "immediate" }
  if count == 3 { cancel beat }
}
busy 40
