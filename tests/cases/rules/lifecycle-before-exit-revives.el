# beforeExit fires again only if its listener or the drain after it leaves the loop something to wait for.
let count = 0
on beforeExit {
  count += 1
  log "beforeExit", count
  then { log "then" }
  tick {
    log "tick"
    if count == 1 { immediate { log "immediate" } }
  }
}
on exit as code { log "exit", code }
