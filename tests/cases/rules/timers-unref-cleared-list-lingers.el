# Clearing an unreferenced timer leaves its empty list queued, and a later timer inherits its rank (not Node 10).
let only = timeout 10 { log "never" }
timeout 15 { log "b, due at 15" }
unref only
cancel only
busy 15
timeout 10 { log "c, due at 25" }
busy 15
