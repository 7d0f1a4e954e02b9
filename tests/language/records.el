let record = {name: "a", size: 1, inner: {list: [1]}}
log record, {}, record.name, record["size"], record.missing, record["also missing"]
record.size += 1; record["name"] += "b"; record.inner.list[0] -= 3; record.added = nil; record["two words"] = true
log record, keys(record), keys({})

# Fields keep the order in which they were first set, even those that look like indexes.
let ordered = {z: 1}
for key in ["10", "2", "a", "", "#", "1", "z", "é"] { ordered[key] = len(keys(ordered)) }
log ordered, keys(ordered), ordered["1" + "0"], ordered["#"]

let names = keys(record)
pop(names)
log len(names), len(keys(record))

let wide = {}
for i in 0..40 { wide["field" + i] = i }
wide.field7 = "seven"
log len(keys(wide)), wide.field0, wide["field7"], wide.field39, wide.field40, slice(keys(wide), -2)

# One place in the code meets records of many layouts.
fn x(point) { return point.x }
log x({x: 1}), x({y: 0, x: 2}), x({y: 0}), x({x: 4, y: 0}), x(wide)
fn origin() { return {x: 0} }
let moved = origin()
moved.x = 1; moved.y = 2
log moved, origin()
