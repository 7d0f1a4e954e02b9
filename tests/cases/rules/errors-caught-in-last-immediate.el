# After a handled throw in the last immediate of a batch, newly queued immediates run in the same check phase.
on uncaughtException as error { log "caught", error.message }
immediate {
  immediate { log "nested immediate" }
  timeout 1 { log "timeout" }
  tick { log "tick" }
  busy 5
  throw error("a")
}
