# Enough garbage for collections that nothing forces, made with few allocations.
let block = "x"
for i in 0..18 { block += block }

let recent = []
let oldest = {kept: []}
oldest.self = oldest
for round in 0..300 {
  let node = {round: round, text: slice(block + round, 1), owner: oldest}
  node.self = node
  push(recent, node)
  if len(recent) > 8 { shift(recent) }
  if round % 100 == 0 { push(oldest.kept, node) }
}
for node in oldest.kept { log node.self.round, len(node.text), slice(node.text, -4), node.owner == oldest }
for node in recent { log node.self.round, slice(node.text, -4) }
