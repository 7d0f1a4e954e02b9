# An immediate queued during the check phase, even by a tick, waits for the next iteration, after due timers.
immediate {
  log "a"
  immediate { log "nested" }
  tick { immediate { log "nested by tick" } }
  timeout 1 { log "timeout" }
  busy 5
}
immediate { log "b" }
