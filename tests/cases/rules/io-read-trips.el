# readFile of a small file calls back in the fourth poll phase at the earliest; on Node 26, the first.
fn turn(n) {
  busy 8
  immediate {
    log "check", n
    if n < 5 { turn(n + 1) }
  }
}
read "example.txt" { log "read" }
turn(1)
