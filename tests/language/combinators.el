fn report(name, promise) {
  promise.then as value { log name, "gives", value }.catch as reason { log name, "fails with", reason }
}
async fn after(turns, value) {
  for i in 0..turns { await nextImmediate() }
  return value
}
async fn failAfter(turns, reason) { throw await after(turns, reason) }

for entry in [["all", all], ["race", race], ["any", any], ["allSettled", allSettled]] {
  let name = entry[0]; let combine = entry[1]
  report(name + " of none", combine([]))
  report(name + " of values", combine([1, nil, resolve(3)]))
  report(name + " out of order", combine([after(2, "slow"), after(1, "fast")]))
  report(name + " failing first", combine([after(2, "slow"), failAfter(1, "bad")]))
  report(name + " failing last", combine([failAfter(2, "bad"), after(1, "fast")]))
  report(name + " all failing", combine([failAfter(2, "slow"), failAfter(1, "fast")]))
}

any([failAfter(4, 1), reject(error("two"))]).catch as problem {
  log problem.name, "/", problem.message, problem.errors, keys(problem)
}

let twice = after(3, "same")
let inputs = [twice, twice]
all(inputs).then as values { log values, values == inputs, inputs }
push(inputs, "too late")
