# After a handled throw the next due timer runs before the thrower's ticks.
on uncaughtException as error { log "caught", error.message }
timeout 5 {
  tick { log "tick" }
  throw error("a")
}
timeout 5 { log "b" }
timeout 5 { log "c" }
busy 10
