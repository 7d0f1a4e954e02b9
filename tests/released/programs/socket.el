let server = listen 0 as peer { log "accepted"; end(peer); close(server) }
on server.listening {
  connect server.port as socket { log "connected"; resume(socket) }
  immediate { log "immediate" }
}
