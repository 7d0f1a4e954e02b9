# The first early write is told as the socket connects, and the others by a tick.
let got = ""
let server = listen 0 as peer { on peer.data as chunk { got += chunk }; close(server) }
on server.listening {
  let client = connect server.port { log "connect"; tick { log "tick" } }
  watch(client)
  for name in ["a", "b", "c"] { log send(client, name, name) }
  end(client)
}
on exit { log got }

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
