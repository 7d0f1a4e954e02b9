# Any value is a key, and keys keep the order in which they came.
let list = []
let m = newMap([[1, "number"], ["1", "string"], [nil, "nil"], [0 / 0, "NaN"], [-0, "zero"], [list]])
log m, typeOf(m), len(m)
log m[1], m["" + 1], m[nil], m[num("x")], m[0], 1 / keys(m)[4], m[[]], has(m, list), has(m, [])
log delete(m, 1), delete(m, 1), delete(m, nil)
m[1] = "again"
m[m] = m
m["1"] += "!"
log m
log len(entries(m)), values(newMap()), newMap(entries({a: 1}))

let many = newMap()
let lists = map(range(200), fn(i) { return [i] })
for i, item in lists {
  many[item] = i
  many[i / 4] = i
}
for key, value in many {
  if value % 3 != 0 { delete(many, key) }
}
log len(many), many[lists[99]], many[lists[100]], many[0.75], sum(values(many))
log await runWork(fn(table, key) { return [table[key], table[0.75], table] }, many, lists[99]).then as got {
  return [got[0], got[1], got[2][keys(got[2])[10]]]
}

for attempt in [fn() { return m.size }, fn() { return toJson(m) }, fn() { return newMap([1]) }] {
  try { attempt() } catch as problem { log problem }
}
