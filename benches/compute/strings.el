# Building, joining and scanning strings, and counting by a string key.
let total = 0
for round in 0..20 {
  let words = []
  let counts = {}
  for i in 0..50_000 {
    let word = "item" + i % 1000
    push(words, word)
    counts[word] = (counts[word] || 0) + 1
  }
  let text = join(words, ",")
  for i in 0..len(text) { if text[i] == "," { total += 1 } }
  total += counts["item7"]
}
log total
