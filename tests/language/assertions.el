fn attempt(check) {
  try {
    check()
    log "holds"
  } catch as problem {
    log problem
  }
}
fn circle(n) {
  let list = [n]
  push(list, list)
  return list
}
attempt(fn() { assert(1) })
attempt(fn() { assert("") })
attempt(fn() { assert(nil, "it is missing") })
for pair in [
  [0 / 0, 0 / 0],
  [0, -0],
  ["1", 1],
  [{a: 1, b: [2]}, {b: [2], a: 1}],
  [{a: 1, b: [2, {c: "x"}]}, {a: 1, b: [2, {c: "y"}]}],
  [{a: nil}, {b: nil}],
  [[1], [1, nil]],
  [newMap([[1, 2]]), newMap([[1, 3]])],
  [newMap(), {}],
  [error("a"), error("a")],
  [error("a"), error("b")],
  [toChunk("é"), toChunk([195, 169])],
  [toChunk("é"), toChunk(195)],
  [circle(1), circle(1)],
  [circle(1), circle(2)],
  [len, fn() { }],
  [range(300), concat(range(299), ["é"])],
] {
  attempt(fn() { assertEqual(pair[0], pair[1]) })
}
attempt(fn() { assertEqual(1, 2, "the count") })

# These words are still names.
let test = {import: 1}
let export = 2
fn import(from) { return from }
test.import += import(export)
export = 5
log test, export

test "is left out of a run" { log "never" }
