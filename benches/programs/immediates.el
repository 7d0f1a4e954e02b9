# 1,000 immediates a turn, for 3,000 turns.
let sum = 0
fn step(left) {
  sum += left
  if left > 0 { immediate { step(left - 1) } }
}
for chain in 0..1000 { step(3000) }
on exit { log sum }
