# An async function settles at once on returning a value or throwing, and two jobs later on returning a promise.
let ruler = resolve()
for i in 1..6 { ruler = ruler.then { log "job", i } }
async fn value() { return 1 }
async fn throws() { throw error("no") }
async fn promise() { return resolve() }
async fn awaited() { return await resolve() }
promise().then { log "return promise" }
awaited().then { log "return await" }
value().then { log "return value" }
throws().catch { log "throw" }
