# Node 10 drains after each duration's list; later versions drain after each timer.
fn task(name) {
  log name
  tick { log "tick", name }
}
timeout 2 { task("a") }
timeout 2 { task("b") }
timeout 5 { task("c") }
busy 10
