# Up to Node 20, a server that is closed at once goes on to listen.
let server = listen 0 { }
on server.listening { log "listening"; close(server) }
on server.close { log "closed" }
close(server)
