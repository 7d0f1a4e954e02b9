# One turn of the loop, with a line from each phase that can run a callback.
let server = listen 0 as peer {
  resume(peer)
  close(server)
}

on server.listening {
  let spare = connect server.port { start(spare) }
}

fn start(spare) {
  log "poll: connected"
  timeout 1 { log "timers" }
  immediate { log "check" }
  on spare.finish {
    log "pending: finished writing"
    destroy(spare)
  }
  on spare.close { log "close" }
  end(spare)
}
