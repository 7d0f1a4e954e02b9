# Ticks and microtasks drain after each immediate; Node 10 drains once after the whole batch.
for name in ["a", "b"] {
  immediate {
    log name
    then { log "then", name }
    tick { log "tick", name }
  }
}
