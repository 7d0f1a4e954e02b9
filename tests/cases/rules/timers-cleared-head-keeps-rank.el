# Clearing the first timer of a list leaves the list's expiry as it was.
let head = timeout 10 { log "never" }
timeout 15 { log "b, due at 15" }
busy 15
timeout 10 { log "c, due at 25" }
cancel head
busy 15
