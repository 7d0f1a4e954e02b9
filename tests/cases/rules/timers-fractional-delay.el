# A fractional delay is truncated and shares the whole number's list; Node 10 gives it a list of its own.
timeout 5.9 { log "first 5.9" }
timeout 5 { log "5" }
timeout 5.9 { log "second 5.9" }
busy 10
