# An event emitted before the caller can attach a listener is lost; deferring it by a tick saves it.
fn sensor(name, waits) {
  let listeners = []
  fn announce() {
    for listener in listeners { listener(name) }
    log name, "had a listener:", len(listeners) > 0
  }
  if waits { tick { announce() } } else { announce() }
  return listeners
}

fn install(name, waits) {
  push(sensor(name, waits), fn(which) { log "ready:", which })
}

install("porch", true)
install("cellar", false)
log "installed"
