# Clearing the only timer of a list deletes the list, so the next timer of that duration starts a new one.
let only = timeout 10 { log "never" }
timeout 15 { log "b, due at 15" }
busy 15
cancel only
timeout 10 { log "c, due at 25" }
busy 15
