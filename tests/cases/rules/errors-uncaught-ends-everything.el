# An uncaught exception runs the 'exit' listeners and ends the process with code 1; queued work is dropped.
on beforeExit { log "beforeExit" }
on exit as code { log "exit", code }
immediate {
  tick { log "tick" }
  then { log "then" }
  throw error("boom")
}
immediate { log "second immediate" }
