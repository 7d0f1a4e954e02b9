# end() called in poll finishes in the pending pass before check; on Node 10 it waits for the next poll.
let server = listen 0 as peer {
  resume(peer)
  close(server)
}
on server.listening {
  connect server.port as socket {
    end(socket)
    on socket.finish { log "finish" }
    immediate { log "immediate" }
    tick { then { log "then" } }
  }
}
