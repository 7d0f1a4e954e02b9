async fn eager(name) { log name, "starts at once"; await nil; log name, "resumes"; return name }
log eager("a"), eager("b")

async fn throwsAtOnce() { nil() }
throwsAtOnce().catch as problem { log problem }
async fn() { }().then as value { log "no return gives", value }

async fn later(value) { await nextImmediate(); return value }
async fn sum(n) { if n == 0 { return 0 }; return n + await sum(n - 1) }
async fn three(a, b, c) { await nil; return [a, b, c] }
fn plain(a, b) { return [a, b] }

async fn main() {
  log 1 + await later(2) * await later(3), -await 4, !await nil, await await later(5)
  log ["a" + 1, await later("b"), {c: await later([]), d: "e" + 2}], plain([1], await later(2))
  log await later(0) && await later(1), await later(0) || await later(2)
  log (await later(plain))(1), (await later([7]))[await later(0)], (await later({x: 8})).x
  log await sum(50), await three(1), await three(1, 2, 3, 4)

  if await later(false) { log "unreached" } else if await later(true) { log "else if" }
  let n = 0
  while await later(n < 2) { n += await later(1) }
  for i in await later(0)..await later(n) { log "range", await later(i) }
  for item in await later(["x", "y"]) { log "list", await later(item) }

  let record = {n: 1}
  tick { record.n = 100; n = 100 }
  record.n += await later(1)
  log record, n
  immediate { n = 0 }
  n += await later(1)
  log n

  let captured = "before"
  immediate { captured = "changed while suspended" }
  await nextImmediate()
  log captured
  log await sleep(1), await nextImmediate()

  await deferred().promise
  log "unreached"
}
main()
