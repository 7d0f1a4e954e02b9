# Requests in the pool at the same time can complete in any order.
read "example.txt" { log "first" }
read "example.txt" { log "second" }
