# A large text arrives in several reads, which cut its characters.
let server = listen 0 as socket {
  let text = ""
  let lengths = []
  on socket.end {
    log len(text), includes(text, "\u{FFFD}"), lengths
    close(server)
  }
  on socket.text as piece { text += piece }
  on socket.line as line { push(lengths, len(line)) }
}
on server.listening {
  connect server.port as client {
    write client, repeat("☕", 100000) + "\r\n\n😀\r" { end(client) }
  }
}
try {
  on server.line { }
} catch as problem {
  log problem
}
