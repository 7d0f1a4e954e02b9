let list = [1, "two", [3], nil]
log list, len(list), [], [[]]
log list[0], list[2][0], list[3], list[4], list[-1], list[0.5], list[0 / 0], list[1 / 0], list[-0], list[4294967296]
list[0] = 10; list[0] += 1; list[1] += "!"; list[2][0] *= 2; list[len(list)] = "appended"
log list
log push(list, 6), pop(list), shift(list), list, pop([]), shift([])

let alias = list
push(alias, "shared")
log list == alias, len(list)

let digits = [0, 1, 2, 3, 4]
for bounds in [[1], [1, 3], [-2], [0, -1], [3, 1], [9], [-9, 9], [1.9, 3.9], [-1.5], [0 / 0, 2], [1, 0 / 0], [-1 / 0, 1 / 0]] {
  log bounds, slice(digits, bounds[0], bounds[1])
}
let copy = slice(digits, 0)
copy[0] = "changed"
log digits, copy

log join(digits, ", "), [join([], "-"), join([1], "-")], join(["a", nil, true, ["b"], {c: "d"}], "|")

let queue = []
for i in 0..100 {
  push(queue, i)
  if i % 3 != 0 { shift(queue) }
}
queue[1] = "second"
log len(queue), queue[0], slice(queue, 0, 3), slice(queue, -2), pop(queue)
