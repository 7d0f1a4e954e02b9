# A sieve: pushing, indexing and going through a list.
let found = 0
for round in 0..10 {
  let prime = []
  for i in 0..1_000_000 { push(prime, i > 1) }
  for i in 2..1000 {
    if prime[i] {
      let multiple = i * i
      while multiple < 1_000_000 { prime[multiple] = false; multiple += i }
    }
  }
  for flag in prime { if flag { found += 1 } }
}
log found
