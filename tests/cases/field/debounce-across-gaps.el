# A debounced function fires once per burst, and a call that arrives just as the wait ends can go either way.
fn settle(action, wait) {
  let pending
  return fn(text) {
    cancel pending
    pending = timeout wait {
      pending = nil
      action(text)
    }
  }
}

let search = settle(fn(text) { log "search for", text }, 24)

search("o")
timeout 12 { search("ot") }
timeout 36 { search("ott") }
timeout 90 { search("otter") }
