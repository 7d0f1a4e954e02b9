# any and allSettled (absent from Node 10) settle one job after the deciding input, and at once when empty.
let ruler = resolve()
for i in 1..4 { ruler = ruler.then { log "job", i } }
let failed = reject(error("no"))
any([failed, 1]).then { log "any" }
any([failed]).catch { log "any rejected" }
any([]).catch { log "any of none" }
allSettled([failed, 1]).then { log "allSettled" }
allSettled([]).then { log "allSettled of none" }
