# The timers phase on entering the loop is always followed by poll and check, on every version.
timeout 1 {
  log "timeout"
  unref immediate { log "unreferenced immediate" }
}
busy 5
