# 5,000 chains of 1,000 reactions, one chain after the other.
fn round(left, start) {
  let promise = resolve(start)
  for i in 0..1000 { promise = promise.then as value { return value + i } }
  promise.then as value {
    if left > 1 { round(left - 1, value) } else { log value }
  }
}
round(5000, 0)
