# fs.promises.readFile of a small file takes four round trips: five on Node 10, one on Node 26.
fn turn(n) {
  busy 8
  immediate {
    log "check", n
    if n < 6 { turn(n + 1) }
  }
}
readFile("example.txt").then { log "read" }
turn(1)
