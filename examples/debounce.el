# A search box that waits until the typing pauses: each key cancels the search set by the one before.
fn debounce(quiet, action) {
  let pending
  return fn(value) {
    cancel pending
    pending = timeout quiet { action(value) }
  }
}

let search = debounce(100, fn(text) { log "search for", text })

async fn type(word) {
  for length in 1..len(word) + 1 {
    let text = slice(word, 0, length)
    log "typed", text
    search(text)
    await sleep(20)
  }
}

async fn main() {
  await type("owl")
  await sleep(200)
  await type("otter")
}
main()
