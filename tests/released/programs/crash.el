let ready = false
immediate { ready = true }
timeout 1 { if ready { log "ready" } else { throw error("too early") } }
