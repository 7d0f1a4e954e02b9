# A write that the kernel takes at once calls back as a tick, not in the pending phase.
let server = listen 0 as peer {
  resume(peer)
  close(server)
}
on server.listening {
  connect server.port as socket {
    immediate {
      then { log "then" }
      write socket, "x" { log "written" }
      tick { log "tick" }
      immediate { end(socket) }
    }
  }
}
