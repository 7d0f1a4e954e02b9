# A failure to listen is an `error` tick, which is uncaught if nothing listens for it.
on uncaughtException as error { log "uncaught", error.code; close(first) }
let first = listen 0 { }
on first.listening {
  let second = listen first.port { } catch as error {
    log error.code, second.port, error.message == "listen EADDRINUSE: address already in use 127.0.0.1:" + first.port
    close(second)
  }
  on second.listening { log "listening" }
  on second.close { log "second closed"; listen first.port { } }
  tick { log "tick" }
}
