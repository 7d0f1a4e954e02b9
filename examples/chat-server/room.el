# A chat room over TCP. A client's first line is its name, and each later one goes to everybody else.

# Gives a record of `server`, `announce` and `shut`. `report` is told who comes and goes.
export fn openRoom(port, report) {
  # From each socket to its name, which is nil until that has been given.
  let names = newMap()

  fn announce(line, sender) {
    for socket, name in names {
      if name != nil && socket != sender { write socket, line + "\n" { } }
    }
  }

  fn join(socket, name) {
    if name == "" || includes(values(names), name) {
      write socket, "* choose another name\n" { }
      return
    }
    names[socket] = name
    report(`${name} has joined`)
    announce(`* ${name} has joined`)
  }

  fn leave(socket) {
    let name = names[socket]
    delete(names, socket)
    if name != nil {
      report(`${name} has left`)
      announce(`* ${name} has left`)
    }
  }

  let server = listen port as socket {
    names[socket] = nil
    on socket.line as line {
      if names[socket] == nil { join(socket, trim(line)) } else { announce(`${names[socket]}: ${line}`, socket) }
    }
    on socket.end { leave(socket) }
    on socket.error { leave(socket) }
  }

  fn shut() {
    close(server)
    for socket in keys(names) {
      delete(names, socket)
      end(socket)
    }
  }

  return {server: server, announce: announce, shut: shut}
}
