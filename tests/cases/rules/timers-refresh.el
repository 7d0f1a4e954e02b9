# refresh() moves a timer to the back of its list, revives one that has fired, and does nothing once cleared.
let moved = timeout 5 { log "moved" }
let fired = timeout 5 { log "fired" }
let cleared = timeout 5 { log "never" }
refresh moved
cancel cleared
refresh cleared
timeout 20 {
  log "reviving"
  refresh fired
}
