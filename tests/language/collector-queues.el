# Values that only the loop, a promise or a suspended function holds stay alive.
fn churn() { for i in 0..10 { let junk = {text: "junk" + i}; junk.self = [junk] } }
fn cyclic(name) { let value = {name: name + "!"}; value.self = value; return value }
fn holding(name) { let value = cyclic(name); return fn() { churn(); log value } }

fn addListeners() {
  let onExit = holding("exit listener")
  on exit { onExit() }
  on unhandledRejection as reason { churn(); log reason }
}
fn schedule() {
  let inTick = holding("tick"); let inJob = holding("job"); let inImmediate = holding("immediate")
  tick { inTick() }
  then { inJob() }
  immediate { inImmediate() }
  reject(cyclic("first unhandled")); reject(cyclic("second unhandled"))
}
fn firedTimer() { let action = holding("timer"); return timeout 1 { action() } }
fn reading() {
  let done = deferred(); let action = holding("read")
  read "empty" + ".txt" { action(); done.resolve(cyclic("deferred")) }
  return done.promise
}
async fn suspended(name) {
  let local = cyclic(name)
  return [cyclic("operand"), await nextImmediate(), churn(), local]
}

async fn main() {
  await nextImmediate()
  let timer = firedTimer()
  await sleep(1)
  churn()
  refresh timer
  timer = nil
  await sleep(1)

  log await reading()
  log await all([cyclic("early"), suspended("a"), suspended("b")])
  log await allSettled([reject(cyclic("reason")), suspended("c")])
  try { await any([reject(cyclic("one")), suspended("d").then { throw cyclic("two") }]) } catch as problem { log problem.errors }
  log await resolve(cyclic("past finally")).finally { churn(); return nextImmediate() }
  log await {then: fn(ok) { immediate { churn(); ok(cyclic("thenable")) } }}

  let gate = deferred()
  let chain = gate.promise
  for i in 0..60 { chain = chain.then as list { return [len(list) + i, list] } }
  churn()
  gate.resolve([])
  log (await chain)[1][1][0]
}
addListeners()
schedule()
churn()
main()
