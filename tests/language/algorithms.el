# Whole computations, which mix what the other scripts try one at a time.
fn primesBelow(limit) {
  let crossed = []; let primes = []
  for n in 0..limit { push(crossed, false) }
  for n in 2..limit {
    if crossed[n] { continue }
    push(primes, n)
    let multiple = n * n
    while multiple < limit { crossed[multiple] = true; multiple += n }
  }
  return primes
}
log len(primesBelow(2000)), slice(primesBelow(100), -3)

fn sorted(list) {
  if len(list) < 2 { return list }
  let middle = floor(len(list) / 2)
  let left = sorted(slice(list, 0, middle)); let right = sorted(slice(list, middle))
  let merged = []
  while len(left) + len(right) > 0 {
    push(merged, shift((len(right) == 0 || len(left) > 0 && left[0] <= right[0]) && left || right))
  }
  return merged
}
let state = 1; let numbers = []
for i in 0..30 { state = state * 48271 % 2147483647; push(numbers, state % 100) }
log sorted(numbers)

let counts = {}
for word in split("the tick runs before the job and the job before the timer", " ") { counts[word] = (counts[word] || 0) + 1 }
log counts, sorted(keys(counts))
