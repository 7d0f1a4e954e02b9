# readFile of a missing file fails after a single round trip on every version.
fn turn(n) {
  busy 8
  immediate {
    log "check", n
    if n < 2 { turn(n + 1) }
  }
}
read "missing.txt" { } catch as error { log error.code }
turn(1)
