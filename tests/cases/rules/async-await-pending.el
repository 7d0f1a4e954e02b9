# Awaiting a promise that settles later resumes in reaction order; Node 10 resumes one job after that.
let gate = deferred()
async fn wait() {
  log "body starts at once"
  await gate.promise
  log "resumed"
  tick { log "tick" }
  await nil
  log "resumed again"
}
wait()
gate.promise.then { log "then" }
immediate { gate.resolve() }
log "main"
