# A closed server waits for its connections, and does not wait for their `close`.
let server = listen 0 as peer {
  close(server)
  on peer.close { log "peer closed" }
  immediate { log "destroying"; destroy(peer); tick { log "tick" } }
}
on server.close { log "server closed" }
on server.listening { connect server.port { } }
