# An unhandled rejection is fatal (code 1) only once the drain has emptied; Node 10 merely warns.
on exit as code { log "exit", code }
let rescued = reject(error("rescued"))
reject(error("boom"))
then { tick { rescued.catch { log "rescued in time" } } }
immediate { log "immediate" }
