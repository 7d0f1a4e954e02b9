# all and race settle one job after the deciding input; all([]) is settled at once and race([]) never.
let ruler = resolve()
for i in 1..4 { ruler = ruler.then { log "job", i } }
let done = resolve()
all([done, 1]).then { log "all" }
all([done, reject(error("no"))]).catch { log "all rejected" }
all([]).then { log "all of none" }
race([done.then { return "slow" }, "fast"]).then as winner { log "race", winner }
race([]).then { log "never" }
