# Prints the milliseconds for two calls in a row, then for the same two as jobs.
fn fib(n) { if n < 2 { return n }; return fib(n - 1) + fib(n - 2) }

let size = 33
let start = now()
let expected = [fib(size), fib(size)]
let middle = now()
let left = 2
for wanted in expected {
  work fib(size) as result {
    if result != wanted { throw error("a job gave " + result + ", not " + wanted) }
    left -= 1
    if left == 0 { log middle - start, now() - middle }
  }
}
