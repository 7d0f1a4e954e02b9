# An unreferenced immediate does not stop poll from sleeping, and runs in the check phase that follows the sleep.
timeout 10 {
  timeout 20 { log "timeout" }
  unref immediate {
    log "unreferenced immediate"
    timeout 10 { log "10 ms after it" }
  }
}
