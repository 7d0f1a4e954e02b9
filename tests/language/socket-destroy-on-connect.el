# Early writes fail at once if a `connect` listener destroys the socket.
let server = listen 0 as peer { resume(peer); close(server) }
on server.listening { let c = connect server.port { destroy(c); tick { log "tick" } }; watch(c); send(c, "a", "a"); send(c, "b", "b") }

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
