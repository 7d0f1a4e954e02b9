on beforeExit as code { log "beforeExit", code }
on exit as code { log "exit", code; exitCode(0) }
log exitCode(3)
tick { exitCode(4) }
