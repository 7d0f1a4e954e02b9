# After 'exit' at a natural end, microtasks still run; ticks, timers and immediates do not.
exitCode(3)
on exit as code {
  log "exit", code
  timeout 0 { log "timeout" }
  immediate { log "immediate" }
  tick { log "tick" }
  then { log "then" }
}
