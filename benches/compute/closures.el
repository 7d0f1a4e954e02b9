# Making and calling closures that share a variable.
fn counter(step) {
  let count = 0
  return fn() { count += step; return count }
}
let sum = 0
for i in 0..1_000_000 {
  let next = counter(i % 10)
  for call in 0..10 { sum += next() }
}
log sum
