# An error in a listener is uncaught, and the socket goes on.
on uncaughtException as error { log "caught", error }
pair(fn(client, peer) {
  resume(peer)
  on client.data as chunk { end(client); throw "in data" }
  on client.data { log "second listener" }
  on client.end { log "end" }
  on client.close { throw "in close" }
  write client, "x" { write peer, "y" { }; throw "in write" }
})

# Calls back from an immediate, once both ends of a connection exist.
fn pair(use) {
  let ends = {}
  fn arrive() { if ends.client && ends.peer { immediate { use(ends.client, ends.peer) } } }
  let server = listen 0 as peer { ends.peer = peer; close(server); arrive() }
  on server.listening { connect server.port as client { ends.client = client; arrive() } }
}
