# After a pass the wake-up is at least 1 ms past the last clock read, so an overdue timer can miss a phase.
let order = []
timeout 1 {
  timeout 5 { push(order, "overdue") }
  immediate {
    push(order, "immediate 1")
    immediate { push(order, "immediate 2") }
  }
  busy 10
  timeout 20 { log join(order, ", ") }
}
