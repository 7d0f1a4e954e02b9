# 10,000 reads, one at a time: the round trip to a worker thread and back.
fn next(left, bytes) {
  if left == 0 {
    log bytes
    return
  }
  read "kilobyte.txt" as text { next(left - 1, bytes + len(text)) }
}
next(10_000, 0)
