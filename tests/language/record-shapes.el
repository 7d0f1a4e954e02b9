# One place in the code meets records of many layouts, and records that change theirs.
fn second(record) { return record.b }
fn bump(record) { record.b = record.b + 1; return record }
let grown = {a: 1, b: 2}
grown.c = 3
let shrunk = {a: 1, b: 4, c: 5}
delete(shrunk, "a")
let readded = {a: 1, b: 6}
delete(readded, "b")
readded.z = 0
readded.b = 7
let large = {a: 0, b: 8}
for i in 0..20 { large["n" + i] = i }
let built = {}
built.b = 9
let all_kinds = [{a: 1, b: 2}, {a: 3, b: 4}, {b: 5, a: 6}, grown, shrunk, readded, large, built, parseJson('{"x":0,"b":10}')]
for round in 0..2 { log map(all_kinds, second), map(map(all_kinds, bump), second) }
let emptied = {a: 1, b: 2}
log second(emptied), delete(emptied, "b"), second(emptied), second({a: 1}), second(deferred())
log {a: 1, b: 2, a: 3}

# Keys that are equal as text, at each length that is compared in its own way.
let counts = newMap()
for round in 0..2 {
  let key = ""
  for length in 0..70 {
    for last in ["x", "y"] { counts[key + last] = (counts[key + last] || 0) + 1 }
    key += length % 10
  }
}
log len(counts), len(filter(keys(counts), fn(key) { return counts[key] == 2 }))

# A queue that stays short moves back to the start of its storage.
let queue = []
let taken = 0
for i in 0..1000 {
  push(queue, {id: i})
  if i % 7 > 0 && len(queue) > 3 { taken = (taken * 31 + shift(queue).id) % 1000003 }
}
log taken, len(queue), queue[0].id, pop(queue).id

# A record is a thenable however it came by its `then`.
async fn pass(value) { return value }
async fn check() {
  let late = {a: 1}
  log await pass(late)
  late["th" + "en"] = fn(resolve) { resolve("by index") }
  log await pass(late), await late
  let set = {a: 1}
  set.then = fn(resolve) { resolve("by field") }
  log await pass(set), await pass({a: 1, then: fn(resolve) { resolve("by literal") }})
  delete(set, "then")
  log await pass(set)
}
check()
