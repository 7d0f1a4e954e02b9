# A socket that is paused as it connects does not read, and so misses the end until it is resumed.
let server = listen 0 as peer { end(peer); close(server); unref peer }
on server.listening { let c = connect server.port { }; pause(c); watch(c); later(6, fn() { log "resume"; resume(c) }) }

fn watch(socket) {
  on socket.drain { log "drain" }
  on socket.end { log "end" }
  on socket.finish { log "finish" }
  on socket.error as error { log "error", error.code }
  on socket.close as failed { log "close", failed }
}

fn later(turns, go) {
  if turns == 0 { go() } else { immediate { later(turns - 1, go) } }
}
