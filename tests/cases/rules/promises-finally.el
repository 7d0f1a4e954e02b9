# A finally callback runs in the first job, and the link after it three jobs later.
let ruler = resolve()
for i in 1..6 { ruler = ruler.then { log "job", i } }
resolve().finally { log "finally a" }.then { log "after a" }
reject(error("no")).finally { log "finally b" }.catch { log "after b" }
resolve().finally { throw error("no") }.catch { log "finally threw" }
resolve().finally { return resolve() }.then { log "finally returned a promise" }
