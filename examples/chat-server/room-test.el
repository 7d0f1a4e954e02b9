import { openRoom } from "./room.el"

async fn openTestRoom() {
  let room = openRoom(0, fn() { })
  let listening = deferred()
  on room.server.listening { listening.resolve() }
  await listening.promise
  return room
}

# Gives a record of `socket`, and of `next`, which gives a promise of the next line from the room.
fn enter(room, name) {
  let slots = [deferred()]
  let taken = 0
  let socket = connect room.server.port { }
  on socket.line as line {
    slots[len(slots) - 1].resolve(line)
    push(slots, deferred())
  }
  write socket, name + "\r\n" { }
  fn next() {
    taken += 1
    return slots[taken - 1].promise
  }
  return {socket: socket, next: next}
}

test "a character that is sent in two pieces arrives whole" {
  let room = await openTestRoom()
  let ada = enter(room, "Ada")
  assertEqual(await ada.next(), "* Ada has joined")
  let bo = enter(room, "Bo")
  assertEqual(await ada.next(), "* Bo has joined")
  let bytes = toChunk("☕?\n")
  write bo.socket, slice(bytes, 0, 2) {
    immediate { write bo.socket, slice(bytes, 2) { } }
  }
  assertEqual(await ada.next(), "Bo: ☕?")
  destroy(bo.socket)
  assertEqual(await ada.next(), "* Bo has left")
  room.shut()
}

test "a name cannot be empty" {
  let room = await openTestRoom()
  assertEqual(await enter(room, " ").next(), "* choose another name")
  room.shut()
}
