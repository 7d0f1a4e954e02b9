fn endless(n) { return 1 + endless(n + 1) }
for round in 0..2 {
  try { endless(0) } catch as problem { log problem.name, problem.message }
}

fn ping() { pong() }
fn pong() { ping() }
try { ping() } catch as problem { log problem } finally { log "unwound" }
then { endless(0) }.catch as problem { log "in a job:", problem }
