# With nothing referenced after the main script the loop is never entered, even if a timer is due.
unref timeout 1 { log "timeout" }
unref immediate { log "immediate" }
deferred().promise.then { log "never" }
on exit as code { log "exit", code }
busy 5
