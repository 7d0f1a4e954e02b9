# From Node 20 timers run before the liveness test, so a due unreferenced timer runs after the last immediate.
immediate {
  log "immediate"
  unref timeout 1 { log "unreferenced timeout" }
  busy 5
}
