on beforeExit { log "beforeExit" }
tick { log "tick" }
then { log "job" }
let before = "kept"
fn early() { return later }
try { early() } catch as problem { log problem }
log await "first"
let later = await resolve(2)
log before, early()

tick { log "tick from a job" }
await nil
log "ahead of that tick"

for i in 0..2 {
  immediate { log "immediate", i }
  await nextImmediate()
  log "round", i
}
try {
  await sleep(1)
  await reject(error("no"))
} catch as problem {
  log problem, await "in catch"
} finally {
  log await {then: fn(yes) { yes("in finally") }}
}
log map(await [1, 2], await fn(n) { return n * later }), `${await 1} and ${await 2}`
reject("the last value is not awaited").catch as reason { log reason }
