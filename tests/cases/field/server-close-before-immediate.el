# A server's 'close' event comes from the tick queue, not the close phase, so it beats an immediate.
let desk = listen 0 as socket { write socket, "shut\r\n" { }; end(socket) }
on desk.close { log "desk closed" }
on desk.listening {
  log "desk open"
  read "./example.txt" { log "ledger read" } catch { log "ledger missing" }
  immediate { log "lights off" }
  close(desk)
}
unref desk
