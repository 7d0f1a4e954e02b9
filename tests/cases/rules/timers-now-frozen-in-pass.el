# A timer that falls due while a timer callback blocks waits for the next timers phase, and no longer.
timeout 1 {
  log "a"
  timeout 5 { log "b" }
  immediate {
    log "immediate 1"
    immediate { log "immediate 2" }
  }
  busy 10
}
