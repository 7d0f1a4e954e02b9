# Destroyed sockets emit 'close' after check and before timers, newest first, with a drain after each.
fn closed(name) {
  log "close", name
  tick { log "tick", name }
}
let server = listen 0 as peer {
  on peer.error { }
  resume(peer)
}
on server.listening {
  let a = connect server.port { connected() }
  let b = connect server.port { connected() }
  on a.close { closed("a") }
  on b.close { closed("b") }
  let count = 0
  fn connected() {
    count += 1
    if count < 2 { return }
    destroy(a)
    destroy(b)
    close(server)
    immediate { log "immediate" }
    timeout 1 { log "timeout" }
    busy 5
  }
}
