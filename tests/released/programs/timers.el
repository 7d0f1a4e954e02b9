timeout 1 { log "one" }
timeout 2 { log "two"; tick { log "tick" } }
immediate { log "immediate"; then { log "job" } }
