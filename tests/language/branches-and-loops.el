fn sign(n) {
  if n < 0 { return "negative" } else if n == 0 { return "zero" } else if n < 10 { return "small" } else { return "large" }
}
log sign(-1), sign(0), sign(5), sign(50)

let n = 0
while true {
  n += 1
  if n % 2 == 0 { continue }
  if n > 5 { break }
  log "odd", n
}
while false { log "unreached" }

fn collect(from, to) {
  let seen = []
  for i in from..to { push(seen, i) }
  return seen
}
log collect(0, 3), collect(3, 3), collect(3, 0), collect(-2, 1), collect(0.5, 3), collect(0, 2.5), collect(0, 0 / 0)

fn boundIsFixed(end) {
  for i in 0..end { end += 1; log i, end }
}
boundIsFixed(2)
for i in 0..1 / 0 { if i == 2 { break }; log "endless", i }

for i in 0..3 {
  for j in 0..3 {
    if j == i { continue }
    if j > i { break }
    log i, j
  }
}

let queue = [1]
for item in queue { if item < 4 { push(queue, item + 1) } }
log queue
for item in queue { log "popping", item, pop(queue) }
queue = [1, 2, 3, 4]
for item in queue { log "shifting", item, shift(queue) }
for item in queue { queue = []; log "replaced", item }
for item in [nil, false] { log item }

fn find(rows, wanted) {
  for row in rows { for cell in row { if cell == wanted { return row } } }
}
log find([[1], [2, 3]], 3), find([], 3)

for i in 0..2 { let fresh; log fresh; fresh = i }
