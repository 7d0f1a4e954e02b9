# Retries a failing call with a doubling pause, and gives up when the deadline passes.
async fn retry(call, limit) {
  let deadline = deferred()
  let timer = timeout limit { deadline.reject(error("no answer in " + limit + " ms")) }
  let pause = 20
  try {
    while true {
      let outcome = (await race([allSettled([call()]), deadline.promise]))[0]
      if outcome.status == "fulfilled" { return outcome.value }
      log outcome.reason.message + ", trying again in", pause, "ms"
      await race([sleep(pause), deadline.promise])
      pause *= 2
    }
  } finally {
    # A timer left running would keep the process alive until the deadline.
    cancel timer
  }
}

fn service(name, failures) {
  return async fn() {
    await sleep(10)
    if failures == 0 { return name + " answered" }
    failures -= 1
    throw error(name + " is busy")
  }
}

async fn main() {
  log await retry(service("cache", 2), 1000)
  log await retry(service("database", 100), 250)
}
main().catch as problem { log "gave up:", problem.message }
