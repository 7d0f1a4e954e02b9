fn counter() {
  let count = 0
  return {next: fn() { count += 1; return count }, peek: fn() { return count }}
}
let one = counter(); let other = counter()
log one.next(), one.next(), other.next(), one.peek()

fn seesLaterAssignment() {
  let value = "before"
  let get = fn() { return value }
  value = "after"
  return get()
}
log seesLaterAssignment()

fn outer(a) {
  let b = 10
  fn middle() {
    let c = 100
    return fn() { a += 1; b += 1; c += 1; return [a, b, c] }
  }
  let first = middle(); let second = middle()
  log first(), first(), second(), a, b
}
outer(0)

fn shadowing() {
  let x = "outer"
  let getters = [fn() { return x }]
  if true { let x = "inner"; push(getters, fn() { return x }); x += "!" }
  if true { let y = "sibling"; push(getters, fn() { return y }) }
  for get in getters { log get() }
}
shadowing()

fn selfReference() {
  let factorial = fn(n) { return n < 2 && 1 || n * factorial(n - 1) }
  let node = {self: fn() { return node }}
  log factorial(5), node.self() == node
}
selfReference()

fn caught() {
  try { throw "thrown" } catch as problem {
    let get = fn() { return problem }
    problem += " and changed"
    return get
  }
}
log caught()()

fn make() { return fn() { } }
log make() == make()
