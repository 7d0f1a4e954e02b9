let start = now()
timeout 5 { log "five", now() - start }
timeout 1 { busy 2; log "one", now() - start }
immediate { log "immediate", now() - start }
