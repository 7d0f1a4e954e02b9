# A handled throw in a tick abandons the drain; the rest waits until after the next callback.
on uncaughtException as error { log "caught", error.message }
timeout 1 { log "timeout" }
tick { throw error("tick 1") }
tick { log "tick 2" }
then { log "then" }
busy 5
