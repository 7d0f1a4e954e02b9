# The next timer of a list is picked before the drain, so a tick cannot postpone it (Node 10 runs it twice).
timeout 10 {
  log "a"
  immediate { log "immediate" }
  tick {
    log "refreshing b"
    refresh b
  }
}
let b = timeout 10 { log "b" }
busy 15
