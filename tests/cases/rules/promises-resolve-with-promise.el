# Resolving with a promise costs two extra jobs and with a prompt thenable one; Promise.resolve(promise) costs none.
let ruler = resolve()
for i in 1..6 { ruler = ruler.then { log "job", i } }
let done = resolve()
let thenable = {
  then: fn(settle) {
    log "thenable called"
    settle()
  }
}
let outer = deferred()
outer.resolve(done)
outer.promise.then { log "resolve(promise)" }
resolve(thenable).then { log "resolve(thenable)" }
resolve(done).then { log "Promise.resolve(promise)" }
done.then { return done }.then { log "then returns promise" }
done.then { return 1 }.then { log "then returns value" }
