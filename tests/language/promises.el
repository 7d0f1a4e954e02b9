fn report(name, promise) {
  promise.then as value { log name, "gives", value }.catch as reason { log name, "fails with", reason }
}

report("empty", resolve())
report("no reason", reject())
report("block", then { 1 })
report("chain", then { return 1 }.then as n { return n + 1 }.then as n { return [n] })
report("skips then", reject("r").then { log "unreached" })
report("skips catch", resolve("v").catch { log "unreached" })
report("recovers", then { throw "t" }.catch as reason { return reason + "!" })
report("adopts", then { return resolve("inner") })
report("adopts failure", then { return reject("inner") })
report("finally keeps", resolve("v").finally { return "ignored" })
report("finally keeps failure", reject("r").finally { return "ignored" })
report("finally throws", resolve("v").finally { throw "t" })
report("finally rejects", reject("r").finally { return reject("other") })
report("finally waits", resolve("v").finally { return nextImmediate() })
report("runtime error", then { return nil + 1 })

let settled = resolve(1)
log resolve(settled) == settled, settled.then { } == settled
report("reject does not adopt", reject(settled))

let gate = deferred()
log keys(gate)
for i in 0..3 { gate.promise.then as value { log "reaction", i, value } }
let open = gate.resolve
log open("first"), open("second"), gate.reject("third")

let follower = deferred(); let leader = deferred()
follower.resolve(leader.promise)
follower.reject("too late, though still pending")
report("follower", follower.promise)
immediate { leader.resolve("led") }

let own = deferred()
own.resolve(own.promise)
report("itself", own.promise)
let circular = then { return circular }
report("circular", circular)
