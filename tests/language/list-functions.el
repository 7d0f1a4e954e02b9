fn attempt(f) { try { log f() } catch as problem { log problem } }
log range(3), range(2, 5), range(5, 0, -2), range(0, 1, 0.25), range(-1), range(0 / 0), range(2.5)
let list = concat([1, "a"], [[2], nil])
log list, indexOf(list, "a"), indexOf(list, [2]), includes(list, nil), includes([0 / 0], 0 / 0)
log reverse(list) == list, list, insert(list, 0, "first"), insert(list, 5, "last"), insert(list, 2, 0), list
log removeAt(list, 1), removeAt(list, 99), removeAt(list, -1), removeAt(list, 0.5), removeAt(list, -0), list
log sum([]), sum([0.1, 0.2, 0.3])

fn isOdd(n) { return n % 2 }
log map([5, 6], fn(item, index) { return [item, index] }), filter(range(6), isOdd), map([], len)
log reduce(["a", "b"], fn(text, item, none) { return text + item + none }, ">"), reduce([3, 9], max, 0)
log find([2, 3, 5], isOdd), find([2], isOdd), findIndex([2, 3], isOdd), findIndex([], isOdd)
log some([2, 3], isOdd), some([], isOdd), every([1, 2], isOdd), every([], isOdd)

# A built-in gets an index only if it needs a second argument.
log map([1.25, 2.5], round), map([[2, 1], [4, 3]], sort), map([5, 5], min), map([1, 2], range)
let apply = map
log apply == map, apply, apply([1], str), reduce([isOdd], filter, [1, 2, 3])

# The function may change the list.
let growing = [1, 2]
log map(growing, fn(n) { return push(growing, n) }), growing
log filter(growing, fn() { return pop(growing) }), growing
log map([[1, 2], [3]], fn(row) { return map(row, fn(n) { return n + len(row) }) })
all(map([1, 2], async fn(n) { return await n })).then as results { log results }

# A program's own names come first.
fn shadow(range) {
  fn sum(a, b) { return a + b }
  let values = sum(range, 1)
  for i in range..values { log i }
}
shadow(7)

attempt(fn() { return map("abc", len) })
attempt(fn() { return filter([], 1) })
attempt(fn() { return reduce([], nil, 0) })
attempt(fn() { return map([1], len) })
attempt(fn() { return some([1], fn() { throw "thrown" }) })
attempt(fn() { return range("3") })
attempt(fn() { return range(0, 1, 0) })
attempt(fn() { return concat([], "a") })
attempt(fn() { return insert([], 1, 0) })
attempt(fn() { return removeAt([], nil) })
attempt(fn() { return sum([1, "2"]) })
attempt(fn() { return indexOf(1, 1) })
attempt(fn() { return reverse("abc") })
attempt(fn() { return apply() })
