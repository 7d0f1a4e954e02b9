# 100,000 reads of a 1 KiB file, 64 in flight.
let started = 0
let bytes = 0
fn next() {
  if started == 100_000 { return }
  started += 1
  read "kilobyte.txt" as text {
    bytes += len(text)
    next()
  }
}
for i in 0..64 { next() }
on exit { log bytes }
