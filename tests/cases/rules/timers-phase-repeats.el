# Up to Node 20, a clock read in the drain after the last timer can repeat the timers phase before any immediate.
timeout 1 {
  immediate { log "immediate" }
  timeout 1 { log "timeout" }
  tick {
    busy 5
    timeout 10 { }
  }
}
