# An interval rejoins its list after its callback, behind a timeout of the same duration set in the callback.
let count = 0
let beat = interval 5 {
  count += 1
  log "interval", count
  if count == 3 { cancel beat } else { timeout 5 { log "timeout" } }
}
