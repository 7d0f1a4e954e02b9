# Making records, and reading and setting their fields.
fn moved(point, by) { return {x: point.x + by.x, y: point.y + by.y} }
let point = {x: 0, y: 0}
let step = {x: 1, y: 2}
for i in 0..3_000_000 {
  point = moved(point, step)
  step.x = i % 5
}
log point.x + point.y
