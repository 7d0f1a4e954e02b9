fn attempt(f) { try { log f() } catch as problem { log problem } }
let record = {b: 1, toString: nil, a: [2]}
record["10"] = 3
record["2"] = 4
log values(record), entries(record), entries(error("why"))
log has(record, "toString"), has(record, "valueOf"), has(record, "2"), has(error("why"), "message")
log delete(record, "b"), delete(record, "b"), delete(record, "valueOf"), delete(record, "10"), record
record.b = "last"
log record
log map([nil, true, 1, "", [], {}, error(1), len, sort, resolve(), timeout 1 { }], typeOf)

# A table that fills and drains, so that its gaps are closed many times.
let table = {}
for i in 0..400 {
  table[`k${i}`] = [i]
  table.again = i
  if i % 3 > 0 { delete(table, `k${floor(i * 0.7)}`) }
  if i % 2 { delete(table, "again") }
  if i % 57 == 0 { log len(keys(table)), slice(entries(table), -3), table[`k${floor(i / 2)}`] }
}
for name in slice(keys(table), 2) { delete(table, name) }
table.fresh = 1
log table

let gate = deferred()
delete(gate, "resolve")
attempt(fn() { return gate.resolve() })
attempt(fn() { return values([]) })
attempt(fn() { return has({}, 1) })
attempt(fn() { return delete(error("why"), "name") })
attempt(fn() { return delete({}, nil) })
