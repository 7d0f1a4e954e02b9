fn attempt(action) { try { log action() } catch as problem { log problem } }
let kinds = [nil, true, 1, "s", [], {}, error("e"), fn() { }, resolve(), timeout 1 { }, immediate { }]

for value in kinds {
  attempt(fn() { return value.size })
  attempt(fn() { value.size = 1 })
  attempt(fn() { return value[0] })
  attempt(fn() { return value["length"] })
  attempt(fn() { value[0] = 1 })
  attempt(fn() { value["key"] = 1 })
}
attempt(fn() { return [1][nil] })
attempt(fn() { return {}[[]] })
attempt(fn() { nil.size += 1 })

let list = [1, 2]
for index in [5, 3, -1, 0.5, 0 / 0, 1 / 0] { attempt(fn() { list[index] = 0 }) }
log list
