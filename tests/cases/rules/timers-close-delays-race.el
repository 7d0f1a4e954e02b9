# A longer timer set first wins when the millisecond changes between the two calls.
timeout 2 { log "2 ms" }
timeout 1 { log "1 ms" }
