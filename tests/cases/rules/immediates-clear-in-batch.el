# An immediate of the running batch can be cleared by an earlier one, or by its tick (too late on Node 10).
immediate {
  log "a"
  cancel b
  tick { cancel c }
}
let b = immediate { log "b" }
let c = immediate { log "c" }
immediate { log "d" }
