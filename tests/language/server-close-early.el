# A server that is closed between binding and its `listening` tick never listens. Each `close` is told.
let server = listen 0 { }
on server.listening { log "listening" }
on server.close { log "closed" }
tick { close(server); close(server) }
immediate { close(server) }
