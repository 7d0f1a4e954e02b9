# Sends back whatever it gets. It stops reading from a client that does not read its answers.
# Try it with: nc 127.0.0.1 PORT
let server = listen 0 as socket {
  on socket.data as chunk {
    let has_room = write socket, chunk { }
    if !has_room { pause(socket) }
  }
  on socket.drain { resume(socket) }
  on socket.error as error { log "a client failed:", error.code }
}
on server.listening { log "listening on port", server.port }
