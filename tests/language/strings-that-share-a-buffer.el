# Strings that grow from a common one, at either end, leave it and each other as they were.
let base = "é"
for i in 0..40 { base = i + base + "." }
let left = "<" + base
let other = "😀" + base
let right = base + ">"
let both = left + "]"
let twice = right + right
for text in [base, left, other, right, both, "[" + right, twice, base + left] {
  log len(text), text[0], text[len(text) - 1], text
}
log left + ">" == "<" + right, left < other
