fn report(name, promise) {
  promise.then as value { log name, "gives", value }.catch as reason { log name, "fails with", reason }
}
fn giving(value) { return {then: fn(ok) { ok(value) }} }

report("called in a job", resolve({then: fn(ok, fail) { log "then", ok, fail; ok(1) }}))
log "main goes on"
report("fails", resolve({then: fn(ok, fail) { fail("no") }}))
report("throws", resolve({then: fn() { throw "thrown" }}))
report("settles once", resolve({then: fn(ok, fail) { ok(1); ok(2); fail(3); throw 4 }}))
report("fails once", resolve({then: fn(ok, fail) { fail(1); ok(2) }}))
report("never", resolve({then: fn() { return "ignored" }}))
report("later", resolve({then: fn(ok) { immediate { ok("late") } }}))
report("nested", resolve(giving(giving(resolve("deep")))))
report("async then", resolve({then: async fn(ok) { ok(await "awaited") }}))
report("built-in then", resolve({then: len}))
report("not a function", resolve({then: 1}))
report("as a reason", reject(giving(1)))
report("returned", then { return giving("r") })
report("from finally", resolve("kept").finally { return giving("ignored") })
report("awaited", async fn() { return [await giving("a")] }())
report("async result", async fn() { return giving("b") }())
report("combined", all([giving(1), 2]))

let changing = giving("the first then")
report("read at once", resolve(changing))
changing.then = fn(ok) { ok("the second then") }

let problem = error("e")
problem.then = fn(ok) { ok("an error is a record") }
report("error", resolve(problem))
