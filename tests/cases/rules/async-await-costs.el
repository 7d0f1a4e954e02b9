# Awaiting a value takes one job, a thenable two, and a settled promise one (three on Node 10).
let ruler = resolve()
for i in 1..5 { ruler = ruler.then { log "job", i } }
async fn wait(name, operand) {
  try {
    await operand
    log name
  } catch {
    log name, "caught"
  }
}
wait("promise", resolve())
wait("rejected", reject(error("no")))
wait("thenable", {then: fn(done) { done() }})
wait("value", 1)
