# One branch forgets to settle the promise, so the program ends quietly, and too soon.
fn findUser(id) {
  let result = deferred()
  timeout 10 {
    if id == 1 { result.resolve("Ada") } else { log "no such user" }
  }
  return result.promise
}

async fn greet(id) { log "hello", await findUser(id) }
greet(2)
