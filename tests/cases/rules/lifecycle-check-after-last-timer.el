# Up to Node 18 poll and check still follow the last timer, so its unreferenced immediate runs.
immediate {
  timeout 1 {
    log "timeout"
    unref immediate { log "unreferenced immediate" }
  }
}
