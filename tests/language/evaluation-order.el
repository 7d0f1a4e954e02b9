# Operands are evaluated from the left, each once, and keep their value while the rest run.
fn noisy(value) { log "evaluated", value; return value }
log noisy(1) + noisy(2) * noisy(3), [noisy(4), {a: noisy(5), b: noisy(6)}]
noisy(fn(a) { log "called" })(noisy(7), noisy("extra"))
for i in noisy(0)..noisy(2) { log i }

let list = [10, 20]
noisy(list)[noisy(0)] = noisy(11)
noisy(list)[noisy(1)] += noisy(2)
let record = {n: 1}
noisy(record).n *= noisy(5)
log list, record

let top = 1
fn bumpTop() { top += 10; return top }
log top + bumpTop() + top
top += bumpTop()
log top

fn locals() {
  let n = 1
  fn bump() { n += 10; return n }
  log n + bump() + n, [n, bump(), n], n < bump()
  n -= bump()
  log n

  let target = [0]; let first = target
  fn swap() { target = [1]; return 5 }
  target[0] = swap()
  log first, target

  let callee = fn(x) { return "old" }
  fn replace() { callee = fn(x) { return "new" } }
  log callee(replace()), callee()
}
locals()

fn rebuilt(a, b) {
  a = [b, a]
  b = {first: a, second: b}
  a = len(a) + len(a)
  a = 1 - a * 2 - a
  return [a, b]
}
log rebuilt(1, 2)

# A list prints as it is once every value is known, but + prints it at once.
let growing = []
log growing, "" + growing, push(growing, 1)
