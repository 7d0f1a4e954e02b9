# With four jobs running, a fifth request cannot start, so it cannot be the first to complete.
# A busy job stands in for pbkdf2.
let first = true
fn done(name) {
  if first { log name, "first" }
  first = false
}
fn hash() { busy 10 }
for i in 0..4 { work hash() { done("hash") } }
stat "example.txt" { done("stat") }
