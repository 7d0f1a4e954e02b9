fn attempt(f) { try { log f() } catch as problem { log problem } }
let numbers = [10, 9, 0 / 0, -1 / 0, 1, 0, -0, 2.5]
log sort(numbers) == numbers, numbers, 1 / numbers[1], 1 / numbers[2]
log sort(["b", "B", "", "é", "\u{1F600}", "\u{FF5E}", "10", "9"]), sort([]), sort([1])

# Equal items keep their order.
let words = split("pear fig plum kiwi yam date nut apple lime pea leek", " ")
log sortBy(slice(words, 0), len)
log sort(slice(words, 0), fn(a, b) { return len(b) - len(a) })
log sortBy(slice(words, 0), fn(word, index) { return -index })

for count in 0..40 {
  let list = map(range(count), fn(i) { return (i * 37 + count) % 11 })
  if str(sort(slice(list, 0), fn(a, b) { return a - b })) != str(sort(list)) { log "wrong at", count }
}

# Whatever the function does, every item stays.
log sort([3, 1, 2, 5, 4], fn(a, b) { log a, b; return a - b })
log sort(range(7), fn() { return 1 }), sort(range(4), fn() { return 0 / 0 })
let shrinking = [3, 2, 1]
log sort(shrinking, fn(a, b) { pop(shrinking); return a - b })
let kept = [3, 2, 1]
attempt(fn() { return sort(kept, fn(a, b) { if b == 1 { throw "stopped" }; return a - b }) })
attempt(fn() { return kept })
attempt(fn() { return sort([1, "a"]) })
attempt(fn() { return sort([nil]) })
attempt(fn() { return sort([2, 1], fn(a, b) { return a > b }) })
attempt(fn() { return sortBy([1], fn(n) { return [n] }) })
attempt(fn() { return sort([], 1) })
attempt(fn() { return sort("ba") })
