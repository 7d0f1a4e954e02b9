# An unref'd immediate runs only if something else keeps the loop alive for one more turn.
let ran = 0
fn board() {
  ran += 1
  log "passenger", ran
}

immediate {
  log "lap 1"
  unref immediate { board() }
  immediate {
    log "lap 2"
    unref immediate { board() }
  }
}

on exit as code { log "exit", code, "passengers", ran }
