# A nextTick that keeps scheduling itself holds back promises, timers, immediates and I/O until it stops.
let turns = 0
fn hog(limit) {
  if turns == limit { return }
  tick {
    turns += 1
    if turns % 250 == 0 { log "hogged", turns, "turns" }
    hog(limit)
  }
}

timeout 0 { log "timer at last" }
immediate { log "immediate at last" }
resolve("promise at last").then as text { log text }
read "recursive-ticks-starve.el" { log "file at last" }
hog(1000)
log "queued"
