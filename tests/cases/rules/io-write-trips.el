# writeFile calls back in the third poll phase at the earliest; on Node 26, the first.
fn turn(n) {
  busy 8
  immediate {
    log "check", n
    if n < 4 { turn(n + 1) }
  }
}
write "write-trips.tmp", "text" {
  log "written"
  remove "write-trips.tmp" { }
}
turn(1)
