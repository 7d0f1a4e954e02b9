# Arithmetic and branches in nested loops.
let total = 0
for i in 0..5000 {
  let j = 0
  while j < 5000 {
    if (i + j) % 3 == 0 { total += i * j % 1000 } else { total -= 1 }
    j += 1
  }
}
log total
