# A promise that rejects while something else is being awaited is unhandled, try/catch or not.
async fn checkout() {
  let stock = resolve("in stock")
  let card = deferred()
  timeout 5 { card.reject("card declined") }

  try {
    log "wrapping"
    await sleep(30)
    log "wrapped"
    await all([stock, card.promise])
    log "paid"
  } catch as problem {
    log "refused:", problem
  }
}

checkout()
