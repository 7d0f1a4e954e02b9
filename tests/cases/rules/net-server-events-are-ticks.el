# A server's 'listening' and 'close' are ticks, not poll or close-phase callbacks.
immediate { log "immediate" }
then { log "then" }
let server = listen 0 { }
on server.listening {
  log "listening"
  on server.close { log "server closed" }
  close(server)
  tick { log "tick" }
}
log "main"
