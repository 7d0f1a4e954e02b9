log nil, true, false, 1, "bare", ["quoted"], {key: "quoted"}
log fn() { }, async fn() { }, len, resolve(1), [deferred()]
let timer = timeout 1 { }
let soon = immediate { }
log timer, soon, [timer, soon], error("why"), [error("inside")], {problem: error("")}
log [str("a"), str(["a"]), str(nil), str(timer)]

let list = [1]
push(list, list)
let record = {list: list}
record.self = record
push(list, record)
log list
log record
log "" + record, join(list, " / ")

# A value that appears twice is not a cycle.
let shared = [0]
log [shared, shared, {again: shared}]

for depth in [99, 100, 101] {
  let lists = 0; let records = 0
  for i in 0..depth { lists = [lists]; records = {r: records} }
  log depth, slice(str(lists), 97, 108), slice(str(records), 392, 408)
}
