fn attempt(action, a, b) { try { log action(a, b) } catch as problem { log problem } }
let kinds = [nil, true, 1, "s", [], {}, error("e"), fn() { }, resolve(), timeout 1 { }, immediate { }]

for value in kinds { attempt(fn() { return -value }) }
for operator in [
  fn(a, b) { return a + b }, fn(a, b) { return a - b }, fn(a, b) { return a * b }, fn(a, b) { return a / b },
  fn(a, b) { return a % b }, fn(a, b) { return a < b }, fn(a, b) { return a <= b }, fn(a, b) { return a > b },
  fn(a, b) { return a >= b },
] {
  attempt(operator, nil, 1); attempt(operator, 1, "2"); attempt(operator, [], true)
}

# Constants, conditions and updates name the operator and the operands as they were written.
attempt(fn(a) { return a + 1 }); attempt(fn(a) { return 1 + a }); attempt(fn(a) { return a - 1 })
attempt(fn(a) { return 2 * a }); attempt(fn(a) { return a % 2 }); attempt(fn(a) { return "a" * 2 })
attempt(fn(a) { if a > 1 { } }); attempt(fn(a) { if 1 >= a { } }); attempt(fn(a) { while !(a <= 1) { } })
attempt(fn(a) { a += 1 }); attempt(fn(a) { a.n -= 1 }, {}); attempt(fn(a) { a[0] /= 2 }, ["s"])
attempt(fn() { return 1 < 2 < 3 })
attempt(fn(a) { a - 1; return "an unused result is checked too" })

for value in kinds { attempt(fn() { return value() }) }
attempt(fn(a) { a.missing(fn() { log "arguments come first" }()) }, {})
