#!/usr/bin/env evloop
# A chat server:  ./main.el 8000, and then  nc 127.0.0.1 8000  for each person.
# What is typed here goes to everybody, and /stop closes the room.

import { openRoom } from "./room.el"

let room = openRoom(num(args()[0] || 8000), fn(news) { log news })
on room.server.listening { log "listening on", room.server.port }
on room.server.close { log "closed" }

while true {
  let line = await readLine()
  if line == "/stop" { room.shut() }
  if line == nil || line == "/stop" { break }
  room.announce(`* ${line}`)
}
