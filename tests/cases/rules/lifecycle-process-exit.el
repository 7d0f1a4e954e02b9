# process.exit() runs the 'exit' listeners and nothing else: no beforeExit, ticks or microtasks.
on beforeExit { log "beforeExit" }
on exit as code {
  log "exit", code
  then { log "then in listener" }
}
immediate {
  tick { log "tick" }
  then { log "then" }
  exit(2)
}
immediate { log "second immediate" }
