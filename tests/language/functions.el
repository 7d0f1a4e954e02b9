fn three(a, b, c) { return [a, b, c] }
log three(), three(1), three(1, 2, 3), three(1, 2, 3, 4)
fn extra(a) { let local; return [a, local] }
log extra(1, 2, 3)
fn nothing() { 1 + 1 }
log nothing(), fn() { return "at once" }()

fn fibonacci(n) { if n < 2 { return n }; return fibonacci(n - 1) + fibonacci(n - 2) }
log fibonacci(15)
fn depth(n) { if n == 0 { return 0 }; return 1 + depth(n - 1) }
log depth(3000)

fn map(list, change) {
  let changed = []
  for item in list { push(changed, change(item)) }
  return changed
}
fn compose(outer, inner) { return fn(x) { return outer(inner(x)) } }
log map([1, 4, 9], sqrt), map([[], "ab"], len), map([-1.5], compose(abs, floor)), map([1, nil], str)
log fn(a) { return fn(b) { return fn(c) { return a + b + c } } }(1)(2)(3)

let table = {double: fn(n) { return 2 * n }, builtins: [min, max, slice]}
log table.double(4), table["double"](5), table.builtins[0](1, 2, 0), table.builtins[2]("abc", 1)

fn replaced() { return "first" }
let original = replaced
replaced = fn() { return "second" }
log original(), replaced()

fn byValue(n, list) { n = 2; list[0] = 2; list = [3] }
let n = 1; let list = [1]
byValue(n, list)
log n, list
