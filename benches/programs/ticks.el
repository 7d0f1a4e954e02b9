# 100 chains of ticks, each tick with a fresh closure.
let sum = 0
fn step(left) {
  sum += left
  if left > 0 { tick { step(left - 1) } }
}
for chain in 0..100 { step(100_000) }
immediate { log sum }
