# What a socket has buffered still flows after `destroy`.
pair(fn(client, peer) {
  watch(client)
  write peer, "a" { later(2, fn() { write peer, "b" { }; end(peer) }) }
  later(6, fn() { on client.data as chunk { log "data", chunk; destroy(client) } })
})

# Calls back from an immediate, once both ends of a connection exist.
fn pair(use) {
  let ends = {}
  fn arrive() { if ends.client && ends.peer { immediate { use(ends.client, ends.peer) } } }
  let server = listen 0 as peer { ends.peer = peer; close(server); arrive() }
  on server.listening { connect server.port as client { ends.client = client; arrive() } }
}

fn watch(socket) {
  on socket.drain { log "drain" }
  on socket.end { log "end" }
  on socket.finish { log "finish" }
  on socket.error as error { log "error", error.code }
  on socket.close as failed { log "close", failed }
}

fn later(turns, go) {
  if turns == 0 { go() } else { immediate { later(turns - 1, go) } }
}
