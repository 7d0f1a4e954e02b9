# A link with no handler for the outcome still takes one job, and reactions run in the order they were attached.
let ruler = resolve()
for i in 1..5 { ruler = ruler.then { log "job", i } }
reject(error("no")).then { }.then { }.catch { log "caught" }
resolve().catch { }.then { log "passed catch" }
let gate = deferred()
gate.promise.then { log "first reaction" }
gate.promise.then { log "second reaction" }
gate.resolve()
