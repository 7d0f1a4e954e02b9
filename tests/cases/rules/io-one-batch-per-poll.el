# A request made in a pool callback is never delivered in the same poll phase, however soon it completes.
stat "example.txt" {
  log "outer"
  stat "example.txt" { log "inner" }
  immediate { log "immediate" }
  busy 10
}
