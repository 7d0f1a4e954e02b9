# On Linux a refused loopback connection fails in poll; 'error' is a tick and 'close' follows the check phase.
let server = listen 0 { }
on server.listening {
  let port = server.port
  close(server)
  immediate {
    let socket = connect port { } catch as error {
      log error.code
      immediate {
        log "immediate 2"
        immediate { log "immediate 3" }
      }
    }
    on socket.close { log "close" }
    immediate { log "immediate 1" }
    tick { log "tick" }
  }
}
