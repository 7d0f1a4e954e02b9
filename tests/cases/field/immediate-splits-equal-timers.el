# Timers with the same delay usually fire in one pass, but an immediate can land between them.
timeout 20 {
  log "kettle on"
  immediate { log "cups out" }
}
timeout 20 { log "toast in" }
timeout 20 { log "table laid" }
