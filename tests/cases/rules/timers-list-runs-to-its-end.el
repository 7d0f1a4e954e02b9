# A due list runs all its due timers before the next list starts, even ones that expire later.
timeout 10 { log "a, due at 10" }
timeout 15 { log "b, due at 15" }
busy 15
timeout 10 { log "c, due at 25" }
busy 15
