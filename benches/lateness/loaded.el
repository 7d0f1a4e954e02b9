# Beats every 10 ms beside the `requests` workload, which here never ends.
let beats = 0
let beat = interval 10 {
  log "beat"
  # A wait of no length sends buffered output on its way.
  busy 0
  beats += 1
  if beats == 320 { exit() }
}

fn backend(id) {
  let reply = deferred()
  immediate { tick { reply.resolve(id) } }
  return reply.promise
}
async fn client() {
  while true {
    let deadline = timeout 30_000 { log "late" }
    await backend(beats)
    cancel deadline
  }
}
for i in 0..500 { client() }
