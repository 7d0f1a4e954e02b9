# A write made while connecting goes out before the listeners that are added after it.
let received = ""
let server = listen 0 as socket {
  on socket.data as chunk { received += str(chunk) }
  on socket.close { close(server) }
}
on server.close { log "the server got", received }
on server.listening {
  let client = connect server.port as socket { log "ahead" }
  write client, "early" { log "written" }
  on client.connect {
    log "behind"
    destroy(client)
  }
}
