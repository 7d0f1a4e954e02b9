# Writes queue behind one that the system cannot take at once, and `drain` precedes the last callbacks.
let total = 0
pair(fn(client, peer) {
  on peer.data as chunk { total += len(chunk) }
  watch(client)
  log send(client, "large", doubled(24)), send(client, "a", "a"), send(client, "b", "b")
  on client.drain { end(client) }
})
on exit { log total }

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
