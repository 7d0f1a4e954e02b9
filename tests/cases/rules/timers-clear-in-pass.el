# A due timer can be cleared by an earlier callback, or by its microtask (too late on Node 10).
timeout 5 {
  log "a"
  cancel b
  then { cancel c }
}
let b = timeout 5 { log "b" }
let c = timeout 5 { log "c" }
timeout 5 { log "d" }
busy 10
