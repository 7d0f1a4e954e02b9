# Writes that wait for a connection fail as the socket closes, in the order of its listeners.
let server = listen 0 { }
on server.listening {
  let port = server.port
  close(server)
  let refused = connect port { log "connected" }
  watch(refused)
  send(refused, "a", "a")
  send(refused, "b", "b")
  on refused.close {
    immediate {
      let dropped = connect port { log "connected" }
      send(dropped, "c", "c")
      send(dropped, "d", "d")
      watch(dropped)
      destroy(dropped)
    }
  }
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
