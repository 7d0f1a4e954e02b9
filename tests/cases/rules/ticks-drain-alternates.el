# The drain empties the tick queue, then the microtask queue, and repeats; neither interrupts the other.
then {
  log "then 1"
  tick {
    log "tick 3"
    then { log "then 4" }
    tick { log "tick 4" }
  }
  then { log "then 3" }
}
tick {
  log "tick 1"
  then { log "then 2" }
  tick { log "tick 2" }
}
