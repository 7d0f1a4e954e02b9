# Up to Node 20, a large write asks for a wait even if the system takes all of it.
pair(fn(client, peer) {
  watch(client); resume(peer)
  log send(client, "m", doubled(16))
  immediate { end(client); destroy(client) }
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

fn send(socket, name, data) {
  return write socket, data { log name, "written" } catch as error { log name, error.code }
}

fn doubled(times) {
  let text = "x"
  for i in 0..times { text += text }
  return text
}
