# One of everything: await, a promise executor, nextTick, an immediate and two timers a few milliseconds apart.
async fn stage() {
  log "curtain up"
  await actor()
  log "curtain down"
}

async fn actor() { log "first line" }

immediate { log "ushers" }

let tuned = resolve()
log "tuning"
tuned.then { log "overture" }.then { log "encore" }

timeout 3 { log "last bus" }
stage()
timeout 0 { log "cloakroom" }
tick { log "hush" }
log "doors shut"
