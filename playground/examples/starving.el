immediate { log "immediate" }

fn again(n) {
  log "tick", n
  if n < 3 { tick { again(n + 1) } }
}
tick { again(1) }
