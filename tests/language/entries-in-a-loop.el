# A loop with two names sees the entries as they were, and each round has its own pair.
let record = {b: 1, "max-age": 2, '10': 3, "2": 4, "#": 5, "toString": 6, "": 7}
for key, value in record {
  delete(record, "2")
  record["new " + key] = 0
  if value == 3 { continue }
  if value == 7 { break }
  tick { log key, value }
}
log record["max-age"], record.toString, len(keys(record))

let items = ["a", "b"]
for i, item in items { push(items, item + i) }
log items

async fn slowly(key) {
  for key, value in {x: key, y: 2} { log key, await value }
}
slowly(1)

try {
  for key, value in "text" { }
} catch as problem {
  log problem
}
