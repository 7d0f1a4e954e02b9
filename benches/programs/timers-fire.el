# 2,000,000 timers with delays of 1 to 20 ms, all pending at once.
let count = 2_000_000
let sum = 0
let fired = 0
for i in 0..count {
  timeout 1 + i % 20 {
    sum += i
    fired += 1
    if fired == count { log sum }
  }
}
