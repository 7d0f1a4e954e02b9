# Unread data holds back `end`, and a socket that has nothing more to read does not keep the loop alive.
pair(fn(client, peer) {
  watch(client)
  write peer, "unread" { }
  end(peer)
  unref peer
})
on exit { log "exit" }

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
