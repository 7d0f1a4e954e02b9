# Cyclic structures stay whole while garbage is made around them.
fn churn(count) { for i in 0..count { let junk = {text: "junk" + i}; junk.self = [junk] } }

fn ring(size) {
  let first = {label: "node" + 0}
  let last = first
  for i in 1..size {
    last.next = {label: "node" + i, previous: last}
    last = last.next
  }
  last.next = first; first.previous = last
  return first
}
fn tree(depth, parent) {
  let node = {parent: parent, children: []}
  if depth > 0 { for i in 0..2 { push(node.children, tree(depth - 1, node)) } }
  return node
}
fn count(node) {
  let total = 1
  for child in node.children { if child.parent == node { total += count(child) } }
  return total
}

let start = ring(150); let root = tree(6)
churn(100)
let node = start; let letters = 0
for i in 0..150 { letters += len(node.label); node = node.previous }
log node == start, letters, start.previous.label, count(root)

# Old containers are given the only reference to new values, in every way that there is.
let old = {field: nil, list: [nil], pushed: [], table: {}, problem: error("old")}
fn cell() { let held; return {set: fn(value) { held = value }, get: fn() { return held }} }
let captured = cell()
let global
for round in 0..4 {
  churn(20)
  old.field = ["field" + round]
  old.list[0] = ["index" + round]
  old.list[len(old.list)] = "appended" + round
  push(old.pushed, {round: "pushed" + round})
  old.table["key" + round] = [round]
  old.problem.message = "message" + round
  captured.set(["captured" + round])
  global = ["global" + round]
}
churn(20)
log old, captured.get(), global

# Values that only an unfinished expression or built-in holds.
fn fresh(n) { churn(2); return ["v" + n] }
log [fresh(1), {a: fresh(2), b: fresh(3)}], str(fresh(4)) + fresh(5), split("a" + 1 + ",b" + 2 + ",c", ",")
log keys({first: 1, second: 2}), slice([fresh(6), fresh(7)], 1), join([fresh(8), fresh(9)], "-" + 0)
for item in [fresh(10), fresh(11)] { churn(2); log item }
fn pending() { try { return fresh(12) } finally { churn(5) } }
try { try { throw pending() } finally { churn(5) } } catch as thrown { log thrown }
