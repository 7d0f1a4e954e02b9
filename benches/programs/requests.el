# A server's mix: 1,000,000 requests, 500 at a time, each with a deadline, an immediate, a tick and an await.
fn backend(id) {
  let reply = deferred()
  immediate { tick { reply.resolve(id) } }
  return reply.promise
}
async fn client() {
  let sum = 0
  for id in 0..2000 {
    let deadline = timeout 30_000 { log "late" }
    sum += await backend(id)
    cancel deadline
  }
  return sum
}
let clients = []
for i in 0..500 { push(clients, client()) }
all(clients).then as sums { log len(sums), sums[0] }
